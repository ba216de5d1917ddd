cmake_minimum_required(VERSION 3.24)
project(tiny_host LANGUAGES CXX)

find_package(gclab 0.1 REQUIRED)
add_executable(tiny_host tiny_host.cc)
target_link_libraries(tiny_host PRIVATE gclab::gc)
