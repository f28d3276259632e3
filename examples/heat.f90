! Heat flows along a rod: timers by name and by handle, with flops.
!
!     gfortran -O2 -g -I build/include examples/heat.f90 -o heat \
!         -L build/lib -Wl,-rpath,$PWD/build/lib -lnestprof
!     nestprof run ./heat && nestprof timers heat.nprof
program heat
    use nestprof
    implicit none
    integer, parameter :: cells = 100000, steps = 1000
    double precision, allocatable :: rod(:)
    integer(nestprof_timer) :: diffuse
    integer :: step

    diffuse = nestprof_register("diffuse")

    call nestprof_begin("set up")
    allocate (rod(0:cells + 1), source=20d0)
    rod(0) = 100
    call nestprof_end("set up")

    call nestprof_begin("solve")
    do step = 1, steps
        call nestprof_enter(diffuse)
        rod(1:cells) = 0.5d0*rod(1:cells) + 0.25d0*(rod(0:cells - 1) + rod(2:cells + 1))
        call nestprof_add_flops(4*cells)
        call nestprof_leave(diffuse)

        if (mod(step, 250) == 0) then
            call nestprof_begin("report")
            print '(a, i5, a, f9.5)', "step", step, ": mean temperature", sum(rod(1:cells))/cells
            call nestprof_end("report")
        end if
    end do
    call nestprof_end("solve")
end program heat
