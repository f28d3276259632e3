! An uneven loop on two threads.
module grid
contains
  subroutine triangle(total)
    real(8), intent(inout) :: total
    real(8) :: x
    integer :: i, j
    !$omp parallel do num_threads(2) private(x) reduction(+:total)
    do i = 1, 100
      x = 1
      do j = 1, 30000 * i
        x = x * 1.0000001d0 + 1d-9
      end do
      total = total + x
    end do
  end subroutine
end module

program main
  use grid
  real(8) :: total = 0
  call triangle(total)
  print *, total
end program
