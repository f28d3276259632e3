# Both halves ask whether a program can load the runtime, so each has a copy.
file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(nestprof_runtime PRIVATE ${sources})
