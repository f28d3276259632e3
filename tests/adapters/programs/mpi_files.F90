! Each rank writes three times 40 bytes with MPI-IO.
program files
#if defined(USE_F08)
  use mpi_f08
  implicit none
  type(MPI_File) :: file
#else
  use mpi
  implicit none
  integer :: file
#endif
  character(len=40) :: name = ' padded.dat'
  integer :: error, step
  double precision :: values(5) = 0

  call MPI_Init(error)
  call MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, &
                     file, error)
  do step = 1, 3
    call MPI_File_write_all(file, values, 5, MPI_DOUBLE_PRECISION, MPI_STATUS_IGNORE, error)
  end do
  call MPI_File_close(file, error)
  call MPI_Finalize(error)
end program
