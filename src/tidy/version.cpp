// Stops a clang-tidy of another major version, in which the module would crash or report nothing. clang-tidy goes on
// after a module fails to load, so the build makes every reference to LLVM weak: loading always gets this far.
#include <clang/Basic/Version.h>

#include <cstdio>
#include <cstdlib>

namespace clang
{
// NOLINTNEXTLINE(readability-redundant-declaration): it lets the address be tested
[[gnu::weak]] std::string getClangFullVersion();
} // namespace clang

namespace
{

// Zero when the host does not say.
long hostVersion()
{
    const std::string marker = "clang version ";
    const std::string text = &clang::getClangFullVersion ? clang::getClangFullVersion() : "";
    const size_t at = text.find(marker);
    return at == std::string::npos ? 0 : std::strtol(text.c_str() + at + marker.size(), nullptr, 10);
}

// The priority puts it before the initializers that call into clang-tidy.
[[gnu::constructor(101)]] void requireSameVersion()
{
    const long host = hostVersion();
    if (host == TT_LLVM_VERSION)
        return;
    std::fprintf(stderr, "error: this traverse-tidy module is for clang-tidy %d, but was loaded into ",
                 TT_LLVM_VERSION);
    if (host)
        std::fprintf(stderr, "clang-tidy %ld; run clang-tidy-%d, or load a module built for %ld\n", host,
                     TT_LLVM_VERSION, host);
    else
        std::fputs("a program that does not export Clang's symbols\n", stderr);
    std::_Exit(2);
}

} // namespace
