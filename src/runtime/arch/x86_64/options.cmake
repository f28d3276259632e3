# arch_calls_import knows a call through the GOT.
set(arch_options -fno-plt)
