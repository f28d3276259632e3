# As on x86-64, so that both give the same results.
add_compile_options(-fsigned-char -ffp-contract=off)
# arch_calls_import knows a call through the PLT.
set(runtime_options -fplt)
