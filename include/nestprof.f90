! Nested timers for Fortran: `use nestprof`, and link with -lnestprof. The calls are those of
! nestprof.h. Trailing blanks are no part of a name, and an amount may be real or integer.
!
! The module holds interfaces alone, so any compiler can make its own nestprof.mod from this file.
module nestprof
    use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int, c_int32_t, c_int64_t
    implicit none
    private
    public :: nestprof_timer, nestprof_begin, nestprof_end
    public :: nestprof_register, nestprof_enter, nestprof_leave
    public :: nestprof_stage_push, nestprof_stage_pop
    public :: nestprof_add_flops, nestprof_count, nestprof_label, nestprof_start, nestprof_stop

    ! The kind of a handle: integer(nestprof_timer) :: solve
    integer, parameter :: nestprof_timer = c_int

    interface nestprof_begin
        subroutine nestprof_fortran_begin(name)
            character(len=*), intent(in) :: name
        end subroutine
    end interface

    interface nestprof_end
        subroutine nestprof_fortran_end(name)
            character(len=*), intent(in) :: name
        end subroutine
    end interface

    interface nestprof_stage_push
        subroutine nestprof_fortran_stage_push(name)
            character(len=*), intent(in) :: name
        end subroutine
    end interface

    interface nestprof_register
        function nestprof_fortran_register(name) result(timer)
            import :: nestprof_timer
            character(len=*), intent(in) :: name
            integer(nestprof_timer) :: timer
        end function
    end interface

    interface nestprof_label
        subroutine nestprof_fortran_label(key, value)
            character(len=*), intent(in) :: key, value
        end subroutine
    end interface

    interface nestprof_add_flops
        subroutine nestprof_fortran_flops_r4(flops)
            import :: c_float
            real(c_float), intent(in) :: flops
        end subroutine
        subroutine nestprof_fortran_flops_r8(flops)
            import :: c_double
            real(c_double), intent(in) :: flops
        end subroutine
        subroutine nestprof_fortran_flops_i4(flops)
            import :: c_int32_t
            integer(c_int32_t), intent(in) :: flops
        end subroutine
        subroutine nestprof_fortran_flops_i8(flops)
            import :: c_int64_t
            integer(c_int64_t), intent(in) :: flops
        end subroutine
    end interface

    interface nestprof_count
        subroutine nestprof_fortran_count_r4(counter, amount)
            import :: c_float
            character(len=*), intent(in) :: counter
            real(c_float), intent(in) :: amount
        end subroutine
        subroutine nestprof_fortran_count_r8(counter, amount)
            import :: c_double
            character(len=*), intent(in) :: counter
            real(c_double), intent(in) :: amount
        end subroutine
        subroutine nestprof_fortran_count_i4(counter, amount)
            import :: c_int32_t
            character(len=*), intent(in) :: counter
            integer(c_int32_t), intent(in) :: amount
        end subroutine
        subroutine nestprof_fortran_count_i8(counter, amount)
            import :: c_int64_t
            character(len=*), intent(in) :: counter
            integer(c_int64_t), intent(in) :: amount
        end subroutine
    end interface

    interface
        subroutine nestprof_enter(timer) bind(c)
            import :: nestprof_timer
            integer(nestprof_timer), value :: timer
        end subroutine
        subroutine nestprof_leave(timer) bind(c)
            import :: nestprof_timer
            integer(nestprof_timer), value :: timer
        end subroutine
        subroutine nestprof_stage_pop() bind(c)
        end subroutine
        subroutine nestprof_start() bind(c)
        end subroutine
        subroutine nestprof_stop() bind(c)
        end subroutine
    end interface

end module nestprof
