! As mpi_peers.c, through each Fortran binding.
program peers
#if defined(USE_F08)
  use mpi_f08
#elif defined(USE_MODULE)
  use mpi
#endif
  implicit none
#if defined(USE_F08)
  type(MPI_Comm) :: comm
  type(MPI_Request) :: requests(2)
#else
#if !defined(USE_MODULE)
  include 'mpif.h'
#endif
  integer :: comm, requests(2)
#endif
  integer :: me, rank, ranks, next, previous, turn, error, mine(100)
  integer, volatile :: got(100)
  character(len=16) :: name

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  write (name, '("received.", i0)') me
  open (10, file=name)
  do turn = 1, 2
    call MPI_Comm_split(MPI_COMM_WORLD, 0, 9 + me * (-1)**turn, comm, error)
    call MPI_Comm_rank(comm, rank, error)
    next = mod(rank + 1, ranks)
    previous = mod(rank + ranks - 1, ranks)
    mine(1:2) = [me, 2 + me + 10 * turn]
    call MPI_Sendrecv(mine, mine(2), MPI_INTEGER, next, 0, got, 100, MPI_INTEGER, previous, 0, &
                      comm, MPI_STATUS_IGNORE, error)
    call note()
    call MPI_Send(mine, 5, MPI_INTEGER, MPI_PROC_NULL, 0, comm, error)
    call MPI_Irecv(got, 100, MPI_INTEGER, next, 0, comm, requests(1), error)
    call MPI_Isend(mine, mine(2), MPI_INTEGER, previous, 0, comm, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    call note()
    mine(2) = mine(2) + 40
    call MPI_Recv_init(got, 100, MPI_INTEGER, previous, 0, comm, requests(1), error)
    call MPI_Send_init(mine, mine(2), MPI_INTEGER, next, 0, comm, requests(2), error)
    call MPI_Startall(2, requests, error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    call note()
    call MPI_Request_free(requests(1), error)
    call MPI_Request_free(requests(2), error)
    call MPI_Comm_free(comm, error)
  end do
  close (10)
  call MPI_Finalize(error)
contains
  subroutine note()
    write (10, *) got(1), me, 4 * got(2), 1
  end subroutine
end program
