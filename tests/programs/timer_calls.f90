! Every call of the module, with padded, cut and long names and every kind of amount.
program timer_calls
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use nestprof
    implicit none
    character(len=4000) :: padded = "two words"
    character(len=8) :: joined = "leftover"
    integer(nestprof_timer) :: handle

    handle = nestprof_register(padded)
    call nestprof_label("mesh  ", "very fine  ")
    call nestprof_start()
    call nestprof_stage_push("stage ")

    call nestprof_begin(padded)
    call nestprof_add_flops(1)
    call nestprof_add_flops(2_int64**33)
    call nestprof_add_flops(2.0)
    call nestprof_add_flops(4.0_real64)
    call nestprof_leave(handle)

    call nestprof_enter(handle)
    call nestprof_begin(joined(1:4))
    call nestprof_count("cells", 1)
    call nestprof_count("cells ", 2_int64**33)
    call nestprof_count("cells  ", 2.0)
    call nestprof_count("cells   ", 4.0_real64)
    call nestprof_end("left")
    call nestprof_end("two words")

    call nestprof_begin(repeat("x", 256))
    call nestprof_end(repeat("x", 256)//"  ")
    call nestprof_begin("   ")
    call nestprof_end("")

    call nestprof_stage_pop()
    call nestprof_stop()
end program timer_calls
