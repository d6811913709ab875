# A project of its own, which finds the installed package as a user's would.
cmake_minimum_required(VERSION 3.16)
project(everground_tests C CXX)
set(CHECKOUT "${PROJECT_SOURCE_DIR}/../../.." CACHE PATH "The repository, whose pinned hashes and files the tests read")

find_package(everground 0.3 REQUIRED)
find_package(Threads REQUIRED)
enable_testing()
add_compile_options(-Wall -Wextra -Wpedantic -Werror)
add_subdirectory(../examples examples)

# Strict C99 also keeps the compiler from fusing the sums that must be exact.
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)

foreach(test same_bits plane brute_force editing rivers streaming threads bad_input null_pointers)
    add_executable(${test} ${test}.c)
    target_link_libraries(${test} PRIVATE everground::everground Threads::Threads m)
    add_test(NAME ${test} COMMAND ${test} "${CHECKOUT}")
endforeach()
