! A stage and an event of the program's own, around three calls of one of PETSc's.
program petsc_events
#include <petsc/finclude/petscvec.h>
  use petscvec
  implicit none
  PetscErrorCode :: error
  PetscLogStage :: stage
  PetscLogEvent :: event
  PetscClassId :: class_id = 0
  PetscInt :: length = 1000
  PetscScalar :: two = 2
  Vec :: x
  character(len=20) :: stage_name = "Time loop", event_name = "Step"
  integer :: step

  call PetscInitialize(PETSC_NULL_CHARACTER, error)
  call PetscLogStageRegister(stage_name, stage, error)
  call PetscLogEventRegister(event_name, class_id, event, error)
  call VecCreateSeq(PETSC_COMM_SELF, length, x, error)
  call VecSet(x, two, error)
  call PetscLogStagePush(stage, error)
  do step = 1, 3
    call PetscLogEventBegin(event, error)
    call VecScale(x, two, error)
    call PetscLogEventEnd(event, error)
  end do
  call PetscLogStagePop(error)
  call VecDestroy(x, error)
  call PetscFinalize(error)
end program
