# Run at install. The stages call one another by short names such as `build`, which a program that
# links the libraries may use too, so the installed copies get those names prefixed.
# Takes nm, objcopy, the path of a scratch file as `renames`, and the archives' file names.
list(TRANSFORM archives PREPEND "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/")
execute_process(COMMAND ${nm} -g --defined-only ${archives} OUTPUT_VARIABLE listing)
string(REGEX MATCHALL "[A-Za-z0-9_]+\n" names "${listing}")
list(FILTER names EXCLUDE REGEX "^(loomc_|_)")
list(REMOVE_DUPLICATES names)
list(TRANSFORM names REPLACE "(.+)\n" "\\1 loomc_internal_\\1\n")
file(WRITE ${renames} ${names})
foreach(archive ${archives})
  execute_process(COMMAND ${objcopy} --redefine-syms=${renames} ${archive} RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "cannot rename the internal symbols of ${archive}")
  endif()
endforeach()
