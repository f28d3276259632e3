! A plugin that uses the stub MPI of sequential MUMPS, whose handles are small numbers.
integer(c_int) function main() bind(c)
  use iso_c_binding
  implicit none
  integer, parameter :: world = 9, integer_type = 13, add = 26 ! from the stub's mpif.h
  integer :: total, error

  call MPI_Init(error)
  call MPI_Allreduce(7, total, 1, integer_type, add, world, error)
  call MPI_Finalize(error)
  main = total - 7
end function
