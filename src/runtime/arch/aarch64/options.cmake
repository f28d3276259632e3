# arch_calls_import knows a call through the PLT.
set(arch_options -fplt)
