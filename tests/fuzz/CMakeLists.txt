set(fuzzed rdmawatch_model rdmawatch_config rdmawatch_collectors rdmawatch_mesh rdmawatch_diagnosis rdmawatch_messages
           rdmawatch_history rdmawatch_explain rdmawatch_net rdmawatch_state rdmawatch_exporters rdmawatch_probe
           rdmawatch_daemon rdmawatch_cli)

# Edge counters cost the unit tests little, and let the short run use their objects. The fuzz preset also
# traces comparisons.
foreach(part ${fuzzed})
  target_compile_options(${part} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzzer ${sources})
target_link_libraries(fuzzer PRIVATE ${fuzzed})
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
