! Keeps 8 MiB, and holds 24 MiB more for a moment.
module arrays
  implicit none
  real(8), allocatable :: field(:)
contains
  subroutine make_field()
    allocate (field(1024*1024), source=1d0)
  end subroutine

  subroutine use_scratch()
    real(8), allocatable :: scratch(:, :)
    allocate (scratch(size(field), 3), source=2d0)
    print *, sum(scratch(:, 2)*field)
  end subroutine
end module

program heap_arrays
  use arrays
  call make_field()
  call use_scratch()
end program
