! Passes amounts of every kind that cannot be converted or added exactly. Built with -ffpe-trap.
program harm_floats
    use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
    use nestprof
    implicit none
    ! A signalling NaN, a quiet one, infinity and the least denormal.
    integer(int32), volatile :: singles(4) = [2141192192, 2143289344, 2139095040, 1]
    integer(int64), volatile :: doubles(3) = [9219994337134247936_int64, -1_int64, 1_int64]
    integer :: i

    call nestprof_begin("odd")
    do i = 1, size(singles)
        call nestprof_add_flops(transfer(singles(i), 1.0_real32))
        call nestprof_count("single", transfer(singles(i), 1.0_real32))
    end do
    do i = 1, size(doubles)
        call nestprof_add_flops(transfer(doubles(i), 1.0_real64))
        call nestprof_count("double", transfer(doubles(i), 1.0_real64))
    end do
    call nestprof_add_flops(huge(1_int64))
    call nestprof_count("long", huge(1_int64))
    call nestprof_end("odd")
    call nestprof_begin("plain")
    call nestprof_add_flops(2.0_real32)
    call nestprof_add_flops(3_int32)
    call nestprof_count("cells", 7_int32)
    call nestprof_end("plain")
    print "(a)", "finished"
    stop ! names the flags that are up, on standard error
end program harm_floats
