! The same calls through each Fortran binding, on two ranks.
program counts
#if defined(USE_F08)
  use mpi_f08
#elif defined(USE_MODULE)
  use mpi
#endif
  implicit none
#if defined(USE_F08)
  type(MPI_Request) :: requests(2)
  type(MPI_File) :: file
  type(MPI_Datatype) :: types(2), own_types(2)
#else
#if !defined(USE_MODULE)
  include 'mpif.h'
#endif
  integer :: requests(2), file, types(2), own_types(2)
#endif
  integer :: rank, error
  integer :: sizes(2) = [1, 3], places(2) = [0, 4], offsets(2) = [0, 16], ones(2) = 1, own_sizes(2)
  double precision :: mine(8), theirs(8)

  mine = 1
  theirs = 0
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Allreduce(MPI_IN_PLACE, mine, 4, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  if (nint(mine(1)) /= 2) stop 1
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, theirs, 3, MPI_DOUBLE_PRECISION, &
                     MPI_COMM_WORLD, error)
  call MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, theirs, sizes, places, &
                      MPI_DOUBLE_PRECISION, MPI_COMM_WORLD, error)
  own_sizes = sizes(rank + 1)
  call MPI_Alltoallv(mine, sizes, places, MPI_DOUBLE_PRECISION, theirs, own_sizes, places, &
                     MPI_DOUBLE_PRECISION, MPI_COMM_WORLD, error)
  types = [MPI_DOUBLE_PRECISION, MPI_DOUBLE_COMPLEX]
  own_types = types(rank + 1)
  call MPI_Alltoallw(mine, ones, offsets, types, theirs, ones, offsets, own_types, &
                     MPI_COMM_WORLD, error)
  call MPI_Scatterv(mine, sizes, places, MPI_DOUBLE_PRECISION, theirs, own_sizes(1), &
                    MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, error)
  call MPI_Reduce_scatter(mine, theirs, sizes, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Bcast(mine, 5, MPI_DOUBLE_PRECISION, 1, MPI_COMM_WORLD, error)
  call MPI_Send(mine, 5, MPI_DOUBLE_PRECISION, MPI_PROC_NULL, 0, MPI_COMM_WORLD, error)
  call MPI_Send_init(mine, 2, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, requests(1), error)
  call MPI_Recv_init(theirs, 2, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, requests(2), &
                     error)
  call MPI_Startall(2, requests, error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Request_free(requests(1), error)
  call MPI_Request_free(requests(2), error)
  call MPI_File_open(MPI_COMM_WORLD, 'named in Fortran', MPI_MODE_CREATE + MPI_MODE_WRONLY, &
                     MPI_INFO_NULL, file, error)
  call MPI_File_close(file, error)
  call MPI_Pcontrol(0)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Pcontrol(1)
#if defined(USE_F08)
  call MPI_Barrier(MPI_COMM_WORLD)
#else
  call MPI_Barrier(MPI_COMM_WORLD, error)
#endif
  call MPI_Finalize(error)
end program
