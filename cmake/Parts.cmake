# Lets `target` and its users include "<folder>/...". Each folder is reached through a link of its own
# and the source root is on no include path, so including a part that is no dependency fails to compile.
function(rdmawatch_expose target folder)
  get_filename_component(name ${folder} NAME)
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${name} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# A library of every source under `folder`; the other arguments are what it may use.
function(rdmawatch_part folder)
  get_filename_component(name ${folder} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(rdmawatch_${name} STATIC ${sources})
  target_link_libraries(rdmawatch_${name} PUBLIC ${ARGN})
  rdmawatch_expose(rdmawatch_${name} ${folder})
endfunction()
