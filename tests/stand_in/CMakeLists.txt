# A stand-in for libibverbs, for tests/infiniband to preload. It is never installed.
add_library(verbs_stand_in SHARED adapter.cpp completions.cpp delivery.cpp devices.cpp queue_pairs.cpp
                                  regions.cpp send_queue.cpp)
target_include_directories(verbs_stand_in PRIVATE ${PROJECT_BINARY_DIR}/include/model
                                          PUBLIC ${IBVERBS_INCLUDE_DIRS})
target_link_libraries(verbs_stand_in PUBLIC Threads::Threads)
set_target_properties(verbs_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(wall_clock_stand_in SHARED wall_clock.cpp)
set_target_properties(wall_clock_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
