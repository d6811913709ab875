# Builds the libraries through cargo, and installs them with a package file and a pkg-config file.
cmake_minimum_required(VERSION 3.16)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(everground VERSION ${version} LANGUAGES C)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_program(EVERGROUND_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin")
if(NOT EVERGROUND_CARGO)
    message(FATAL_ERROR "everground needs Rust's cargo, and none was found. See https://rustup.rs")
endif()
if(CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "This builds for the host only. Use `cargo build --release --target` in ${PROJECT_SOURCE_DIR}")
endif()

set(target_dir "$ENV{CARGO_TARGET_DIR}")
if(NOT target_dir)
    set(target_dir cargo)
endif()
get_filename_component(target_dir "${target_dir}" ABSOLUTE BASE_DIR "${PROJECT_BINARY_DIR}")

# Before 1.0, each minor version may change the interface.
set(abi ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(static_file libeverground.a)
set(import_file "")
set(rustc_flags "")
if(WIN32)
    set(built_file everground.dll)
    set(shared_file everground.dll)
    set(shared_dir ${CMAKE_INSTALL_BINDIR})
    set(import_file libeverground.dll.a)
    if(MSVC)
        set(import_file everground.dll.lib)
        set(static_file everground.lib)
    endif()
    set(system_libraries advapi32 bcrypt dbghelp kernel32 ntdll userenv ws2_32)
elseif(APPLE)
    set(built_file libeverground.dylib)
    set(shared_file libeverground.${abi}.dylib)
    set(shared_dir ${CMAKE_INSTALL_LIBDIR})
    set(soname @rpath/${shared_file})
    set(rustc_flags -C link-arg=-Wl,-install_name,${soname})
    set(system_libraries iconv m)
else()
    set(built_file libeverground.so)
    set(shared_file libeverground.so.${abi})
    set(shared_dir ${CMAKE_INSTALL_LIBDIR})
    set(soname ${shared_file})
    set(rustc_flags -C link-arg=-Wl,-soname,${soname})
    set(system_libraries pthread m ${CMAKE_DL_LIBS})
endif()

# It is a release build whatever CMake's build type, since an unoptimised kernel is far too slow to use.
# The copies are there because other builds may share cargo's folder.
set(built "${target_dir}/release")
set(copies "${PROJECT_BINARY_DIR}/libraries")
set(linked_files ${static_file} ${import_file})
list(TRANSFORM linked_files PREPEND "${built}/" OUTPUT_VARIABLE built_files)
list(TRANSFORM linked_files PREPEND "${copies}/")
file(MAKE_DIRECTORY "${copies}")
add_custom_target(everground_cargo ALL
    COMMAND "${EVERGROUND_CARGO}" rustc --lib --release --locked --target-dir "${target_dir}" -- ${rustc_flags}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${built}/${built_file}" "${copies}/${shared_file}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${built_files} "${copies}"
    BYPRODUCTS "${copies}/${shared_file}" ${linked_files}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

# The same targets for add_subdirectory and FetchContent as for find_package.
configure_file(cmake/everground-targets.cmake.in everground-targets.cmake @ONLY)
include("${PROJECT_BINARY_DIR}/everground-targets.cmake")
everground_add_targets("${PROJECT_SOURCE_DIR}/include" "${copies}" "${copies}" GLOBAL)
add_dependencies(everground::everground everground_cargo)
add_dependencies(everground::everground_static everground_cargo)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/everground)
configure_package_config_file(cmake/everground-config.cmake.in everground-config.cmake
    INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_dir)
write_basic_package_version_file(everground-config-version.cmake COMPATIBILITY SameMinorVersion)

file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN system_libraries " -l" private_libraries)
configure_file(cmake/everground.pc.in everground.pc @ONLY)

install(FILES include/everground.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${linked_files} DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(PROGRAMS "${copies}/${shared_file}" DESTINATION ${shared_dir})
if(NOT WIN32)
    # The name that -leverground looks for.
    file(CREATE_LINK ${shared_file} "${copies}/${built_file}" SYMBOLIC)
    install(FILES "${copies}/${built_file}" DESTINATION ${shared_dir})
endif()
foreach(part config config-version targets)
    install(FILES "${PROJECT_BINARY_DIR}/everground-${part}.cmake" DESTINATION ${package_dir})
endforeach()
install(FILES "${PROJECT_BINARY_DIR}/everground.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ../../LICENSE-APACHE ../../LICENSE-MIT DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/everground)
