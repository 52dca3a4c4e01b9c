# Both examples. To start a project of your own, copy this folder.
cmake_minimum_required(VERSION 3.20)
if(NOT TARGET orrery::orrery)
  project(orrery_examples C)
  find_package(orrery REQUIRED)
endif()

add_executable(ping_pong ping_pong.c)
target_link_libraries(ping_pong PRIVATE orrery::orrery)

add_library(rumor MODULE rumor.c)
target_link_libraries(rumor PRIVATE orrery::plugin)

# A scenario looks for its library beside itself.
configure_file(rumor.yaml . COPYONLY)
configure_file(rumor_job.yaml . COPYONLY)
