! A module procedure that spends a tenth of a second.
module heat
   implicit none
contains
   subroutine step()
      real :: now
      real, volatile :: total
      integer :: i
      total = 0
      do
         do i = 1, 200000
            total = total + 1
         end do
         call cpu_time(now)
         if (now > 0.1) exit
      end do
   end subroutine step
end module heat

program main
   use heat
   implicit none
   call step()
end program main
