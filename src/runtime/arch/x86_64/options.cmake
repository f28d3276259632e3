# arch_calls_import knows a call through the GOT.
set(runtime_options -fno-plt)
