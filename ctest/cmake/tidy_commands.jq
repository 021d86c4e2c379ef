# clang-tidy's commands, from those of a build with no CUDA and those of the ordinary build.

# A file's flags differ from the precompiled header's in nothing that changes how it parses.
def with_header($name): .command += " -Xclang -fno-validate-pch -include-pch \($headers + $name | @json)";

.[0] + (.[1] | map(select(.file | endswith(".cpp") and (startswith($build) | not))))
| unique_by(.file)
| map(
    .command |= sub(" -Winvalid-pch -include .*cmake_pch\\.hxx\"?"; "")
    # A new clang reports libstdc++ 12's uses of its own old functions. The build still reports ours.
    | .command += " -Wno-deprecated-declarations"
    # The source emulator's headers must come first.
    | if .command | contains("-fsanitize=thread") then .
      elif .command | contains("-DASSAY_FOR_TESTS") then with_header("tests.pch")
      else with_header("common.pch") end)
