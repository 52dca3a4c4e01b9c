# One library a folder. A folder may use only those declared before it.
function(orrery_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(orrery_${name} STATIC ${sources})
  target_include_directories(orrery_${name} PUBLIC . ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(orrery_${name} PRIVATE ORRERY_VERSION="${PROJECT_VERSION}")
  target_link_libraries(orrery_${name} PUBLIC ${ARGN})
endfunction()

orrery_layer(base external::xxhash m)
orrery_layer(numeric orrery_base external::sleef)
orrery_layer(queue orrery_base)
orrery_layer(input orrery_base external::yaml external::csv Iconv::Iconv)
orrery_layer(model orrery_base)
orrery_layer(syntax orrery_input)
orrery_layer(lower orrery_model)
orrery_layer(compile orrery_syntax orrery_lower external::jansson ${CMAKE_DL_LIBS})
orrery_layer(world orrery_model orrery_numeric)
orrery_layer(engine orrery_input orrery_world orrery_queue)
orrery_layer(codegen orrery_engine ${CMAKE_DL_LIBS})
orrery_layer(job orrery_compile orrery_codegen)
orrery_layer(threads orrery_base Threads::Threads)
orrery_layer(api orrery_job orrery_threads)
orrery_layer(store orrery_job external::hdf5 external::isal Threads::Threads)
orrery_layer(runner orrery_store orrery_codegen orrery_threads)
orrery_layer(replay orrery_runner)
orrery_layer(cluster orrery_runner MPI::MPI_C)
orrery_layer(cli orrery_api orrery_cluster orrery_replay)

# Native models are compiled from the engine's headers, which the program carries as text.
file(GLOB_RECURSE inline_headers base/*.h numeric/*.h queue/*.h model/*.h world/*.h engine/*.h)
add_custom_command(OUTPUT engine_headers.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=engine_headers.c
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake
  DEPENDS ${inline_headers} ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake)
target_sources(orrery_codegen PRIVATE engine_headers.c)

# Left to itself gcc merges the interpreter's jumps into one, which no CPU predicts well, and keeps
# its place in the code in memory. A vector load of words just stored one by one stalls.
set_source_files_properties(engine/interpreter.c PROPERTIES
  COMPILE_OPTIONS
  "$<$<C_COMPILER_ID:GNU>:-fno-crossjumping;-fno-gcse>;-fno-tree-vectorize;-fno-tree-slp-vectorize")
# With libFuzzer's instrumentation, clang takes many times longer to optimise the interpreter than
# the fuzzers take to run.
if(ORRERY_FUZZ)
  set_property(SOURCE engine/interpreter.c APPEND PROPERTY COMPILE_OPTIONS -O0)
endif()

# `orrery submit` writes the scripts in slurm/, which the assembler takes in.
set(slurm ${PROJECT_SOURCE_DIR}/slurm)
set_source_files_properties(cluster/slurm.c PROPERTIES
  COMPILE_DEFINITIONS ORRERY_SLURM_DIR="${slurm}"
  OBJECT_DEPENDS "${slurm}/sweep.sbatch;${slurm}/merge.sbatch")

add_executable(orrery cli/main.c)
target_link_libraries(orrery PRIVATE orrery_cli)
# The build tree's own RPATH would end in an empty entry, which means the working folder.
set_target_properties(orrery PROPERTIES ORRERY_QUICK_START ON BUILD_WITH_INSTALL_RPATH ON)
target_compile_definitions(orrery PRIVATE ORRERY_VERSION="${PROJECT_VERSION}")
# Native models and plug-ins call back into the program.
set_target_properties(orrery PROPERTIES
  ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
