/* Cleans compiler flags. Only listed flags are kept, so one that writes a file, loads code or is unknown to Clang
 * is dropped without being known here. */
#include "flags.h"
#include "traverse_tidy/os.h"

#include <string.h>
#include <sys/utsname.h>

/* The lists are words between spaces. */

/* Kept with and without "no-". */
static const char switches[] =
    " asm blocks builtin char8_t common dollars-in-identifiers exceptions gnu-keywords gnu89-inline ms-extensions"
    " operator-names rtti short-enums short-wchar signed-char unsigned-char sized-deallocation aligned-new"
    " access-control elide-constructors threadsafe-statics coroutines declspec"
    " math-errno finite-math-only fast-math stack-protector ";
static const char plain_flags[] =
    " -pthread -nostdinc -nostdinc++ -undef -trigraphs -ffreestanding -ffast-math -m32 -m64"
    " -mx32 -stdlib=libc++ -stdlib=libstdc++ -fstack-protector-strong -fstack-protector-all -fcf-protection -fno-pic "
    "-fno-PIC -fno-pie -fno-PIE ";
static const char numeric_flags[] = " -ftemplate-depth= -fconstexpr-depth= -fconstexpr-steps= -fbracket-depth= ";
/* These define macros that sources test. */
static const char x86_features[] =
    " mmx sse sse2 sse3 ssse3 sse4 sse4.1 sse4.2 sse4a avx avx2 avx512f avx512bw avx512cd avx512dq avx512vl avx512vbmi"
    " avx512vbmi2 avx512vnni avx512ifma avx512bitalg avx512vpopcntdq avx512bf16 avx512fp16 avxvnni fma fma4 f16c bmi"
    " bmi2 lzcnt popcnt aes vaes pclmul vpclmulqdq sha gfni adx cx16 crc32 movbe rdrnd rdseed xop xsave"
    " xsaveopt xsavec xsaves fsgsbase prfchw rtm lwp tbm clflushopt clwb avx512vp2intersect amx-tile amx-int8 "
    "amx-bf16 ";
static const char processors[] =
    " native x86-64 x86-64-v2 x86-64-v3 x86-64-v4 nocona core2 nehalem westmere sandybridge ivybridge haswell broadwell"
    " core-avx2 skylake skylake-avx512 cascadelake icelake-client icelake-server tigerlake alderlake sapphirerapids"
    " atom silvermont goldmont tremont corei7 corei7-avx core-avx-i cannonlake cooperlake rocketlake raptorlake "
    "meteorlake"
    " k8 opteron amdfam10 btver1 btver2 bdver1 bdver2 bdver3 bdver4 znver5 znver1 znver2 znver3 znver4 armv8-a "
    "armv8.1-a armv8.2-a armv8.3-a armv8.4-a armv8.5-a armv9-a ";
static const char c_standards[] = " 89 90 99 9x 11 1x 17 18 2x 23 2y ";
static const char cxx_standards[] = " 98 03 0x 11 1y 14 1z 17 2a 20 2b 23 2c 26 ";
/* Dropped with the word that follows, which could look like a flag. */
static const char dropped_with_value[] =
    " -o -MF -MT -MQ -MJ -B -L -l -T -u -z -Xlinker -Xassembler -Xanalyzer -mllvm -load -plugin -add-plugin -arch"
    " -include-pch -aux-info -dumpbase -dumpdir -wrapper --param --config --serialize-diagnostics -imultilib ";

static bool listed(const char *list, const char *word, size_t length)
{
    if (!length || memchr(word, ' ', length))
        return false;
    for (const char *at = list; (at = memmem(at, strlen(at), word, length)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* Whether `word` is `prefix` and then a word of the list. */
static bool listed_after(const char *list, const char *prefix, const char *word)
{
    return tt_starts_with(word, prefix) && listed(list, word + strlen(prefix), strlen(word) - strlen(prefix));
}

typedef enum { TEXT, FOLDER, INCLUDE_FOLDER, MACRO_FILE, FORCED_FILE, LANGUAGE, STANDARD } value_kind;

/* The value is joined or the next word; a long option joins it with "=". Longer names come before their prefixes. */
typedef struct {
    const char *name, *kept_as;
    value_kind kind;
} valued_flag;

static const valued_flag valued_flags[] = {
    {"-I", "-I", INCLUDE_FOLDER},
    {"-D", "-D", TEXT},
    {"-U", "-U", TEXT},
    {"-isystem-after", "-idirafter", INCLUDE_FOLDER},
    {"-isystem", "-isystem", INCLUDE_FOLDER},
    {"-iquote", "-iquote", INCLUDE_FOLDER},
    {"-idirafter", "-idirafter", INCLUDE_FOLDER},
    {"-cxx-isystem", "-isystem", INCLUDE_FOLDER},
    {"-isysroot", "-isysroot", FOLDER},
    {"-include", NULL, FORCED_FILE},
    {"-imacros", "-imacros", MACRO_FILE},
    {"-x", NULL, LANGUAGE},
    {"-std=", NULL, STANDARD},
    {"-target", "--target=", TEXT},
    {"--std", NULL, STANDARD},
    {"--target", "--target=", TEXT},
    {"--sysroot", "--sysroot=", FOLDER},
    {"--gcc-toolchain", "--gcc-toolchain=", FOLDER},
    {"--include-directory", "-I", INCLUDE_FOLDER},
    {"--include", NULL, FORCED_FILE},
    {"--define-macro", "-D", TEXT},
    {"--undefine-macro", "-U", TEXT},
    {"--language", NULL, LANGUAGE},
};

/* Sets `value` to what is joined to the flag, which may be empty. */
static const valued_flag *find_valued(const char **value, const char *word)
{
    for (const valued_flag *flag = valued_flags; flag < valued_flags + TT_COUNT(valued_flags); flag++) {
        if (!tt_starts_with(word, flag->name))
            continue;
        *value = word + strlen(flag->name);
        if (flag->name[1] != '-' || !**value)
            return flag;
        if (*(*value)++ == '=')
            return **value ? flag : NULL;
    }
    return NULL;
}

static void set_standard(tt_flags *flags, const char *name)
{
    if (listed_after(cxx_standards, "c++", name) || listed_after(cxx_standards, "gnu++", name))
        flags->cxx_standard = name;
    else if (listed_after(c_standards, "c", name) || listed_after(c_standards, "gnu", name) ||
             listed_after(" 1990 199409 1999 2011 2017 2018 ", "iso9899:", name))
        flags->c_standard = name;
}

static tt_language language_named(const char *name)
{
    if (tt_equal(name, "c"))
        return TT_LANGUAGE_C;
    if (tt_equal(name, "c++"))
        return TT_LANGUAGE_CXX;
    return tt_equal(name, "none") ? TT_LANGUAGE_UNSET : TT_LANGUAGE_OTHER;
}

/* Such a file is looked for in the working directory, and then along the include path. */
static const char *locate(tt_arena *arena, const char *folder, const char *name)
{
    const char *path = tt_path_join(arena, folder, name);
    return tt_is_file(path) || *name == '@' || *name == '-' ? path : name;
}

static void add_valued(tt_flags *flags, tt_arena *arena, const valued_flag *flag, const char *value, const char *folder)
{
    if (flag->kind == LANGUAGE) {
        flags->language = language_named(value);
    } else if (flag->kind == STANDARD) {
        set_standard(flags, value);
    } else if (flag->kind == FORCED_FILE) {
        TT_PUSH(arena, flags->forced, locate(arena, folder, value));
    } else {
        if (flag->kind == MACRO_FILE)
            value = locate(arena, folder, value);
        else if (flag->kind != TEXT && *value != '=') /* "=" stands for the sysroot. */
            value = tt_path_join(arena, folder, value);
        TT_PUSH(arena, flags->arguments, tt_format(arena, "%s%s", flag->kept_as, value));
    }
}

static bool kept_as_is(const char *word)
{
    const char *equals = strchr(word, '=');
    if (equals && listed(numeric_flags, word, (size_t)(equals + 1 - word)))
        return equals[1] && !equals[1 + strspn(equals + 1, "0123456789")];
    return listed_after(plain_flags, "", word) || listed_after(switches, "-f", word) ||
           listed_after(switches, "-fno-", word) || listed_after(x86_features, "-m", word) ||
           listed_after(x86_features, "-mno-", word) || listed_after(processors, "-march=", word);
}

/* These flags would change the code that Clang sees, as by moving it into regions or by wrapping the C library's
 * functions. So they only define their macros. */
static void add_macros_of(tt_flags *flags, tt_arena *arena, const char *word)
{
    static const struct {
        const char *glob, *kept_as;
    } rows[] = {
        {"-O*", "-D__OPTIMIZE__"},
        {"-O0", "-U__OPTIMIZE__"},
        {"-Os", "-D__OPTIMIZE_SIZE__"},
        {"-Oz", "-D__OPTIMIZE_SIZE__"},
        {"-Ofast", "-ffast-math"},
        {"-fopenmp", "-D_OPENMP=201511"},
        {"-fopenmp=*", "-D_OPENMP=201511"},
        {"-fno-openmp", "-U_OPENMP"},
        {"-fopenacc", "-D_OPENACC=201711"},
        {"-fsanitize=*address*", "-D__SANITIZE_ADDRESS__"},
        {"-fsanitize=*thread*", "-D__SANITIZE_THREAD__"},
    };
    for (size_t i = 0; i < TT_COUNT(rows); i++)
        if (tt_glob(rows[i].glob, word))
            TT_PUSH(arena, flags->arguments, rows[i].kept_as);
}

/* What is passed through to the preprocessor or to Clang's front end is judged like any other flag. */
static tt_strings unwrap(tt_arena *arena, const tt_strings *words)
{
    tt_strings plain = {0};
    TT_EACH (word, *words) {
        if (tt_starts_with(*word, "-Wp,")) {
            char *rest = tt_strdup(arena, *word + strlen("-Wp,"));
            while (rest)
                TT_PUSH(arena, plain, strsep(&rest, ","));
        } else if (!tt_equal(*word, "-Xclang") && !tt_equal(*word, "-Xpreprocessor")) {
            TT_PUSH(arena, plain, *word);
        }
    }
    return plain;
}

void tt_flags_add(tt_flags *flags, tt_arena *arena, const tt_strings *words, const char *folder)
{
    tt_strings plain = unwrap(arena, words);
    for (size_t i = 0; i < plain.count; i++) {
        const char *word = plain.items[i];
        const char *value = NULL;
        const valued_flag *flag = find_valued(&value, word);
        if (listed_after(dropped_with_value, "", word) || tt_starts_with(word, "-plugin-arg-")) {
            i++;
        } else if (tt_equal(word, "-ansi")) {
            flags->c_standard = "c89";
            flags->cxx_standard = "c++98";
        } else if (tt_equal(word, "-fplan9-extensions")) { /* Clang has its unnamed members under this name. */
            TT_PUSH(arena, flags->arguments, "-fms-extensions");
        } else if (flag && !tt_equal(word, "-I-") && !tt_starts_with(word, "-target-")) {
            if (!*value && i + 1 < plain.count)
                value = plain.items[++i];
            if (*value)
                add_valued(flags, arena, flag, value, folder);
        } else if (kept_as_is(word)) {
            TT_PUSH(arena, flags->arguments, word);
        } else {
            add_macros_of(flags, arena, word);
        }
    }
}

/* A cross compiler is named after its target, as in "aarch64-linux-gnu-gcc-12". */
static void add_cross_target(tt_flags *flags, tt_arena *arena, const char *compiler)
{
    const char *system = strstr(compiler, "-linux-");
    const char *end = system ? strchr(system + strlen("-linux-"), '-') : NULL;
    struct utsname host;
    if (end && uname(&host) == 0 && !tt_starts_with(compiler, host.machine))
        TT_PUSH(arena, flags->arguments, tt_format(arena, "--target=%.*s", (int)(end - compiler), compiler));
}

void tt_flags_add_command(tt_flags *flags, tt_arena *arena, const tt_strings *words, const char *folder)
{
    /* Launchers such as ccache and env may stand before the compiler. */
    for (size_t i = 0; i < words->count && words->items[i][0] != '-'; i++) {
        const char *name = tt_path_name(words->items[i]);
        if (tt_language_of(name) != TT_LANGUAGE_OTHER || strchr(name, '='))
            continue;
        flags->cxx_driver |= strstr(name, "++") != NULL;
        add_cross_target(flags, arena, name);
    }
    flags->cxx_driver |= tt_strings_contain(words, "--driver-mode=g++");
    tt_flags_add(flags, arena, words, folder);
}

void tt_flags_merge(tt_flags *flags, tt_arena *arena, const tt_flags *later)
{
    TT_EACH (argument, later->arguments)
        TT_PUSH(arena, flags->arguments, *argument);
    TT_EACH (file, later->forced)
        TT_PUSH(arena, flags->forced, *file);
    if (later->c_standard)
        flags->c_standard = later->c_standard;
    if (later->cxx_standard)
        flags->cxx_standard = later->cxx_standard;
    if (later->language != TT_LANGUAGE_UNSET)
        flags->language = later->language;
    flags->cxx_driver |= later->cxx_driver;
}

tt_strings tt_flags_render(tt_arena *arena, const tt_flags *flags, tt_language language)
{
    bool cxx = language == TT_LANGUAGE_CXX;
    const char *standard = cxx ? flags->cxx_standard : flags->c_standard;
    if (!standard)
        standard = cxx ? "gnu++17" : "gnu17";
    tt_strings arguments = {0};
    TT_PUSH(arena, arguments, cxx ? "-xc++" : "-xc");
    TT_PUSH(arena, arguments, tt_format(arena, "-std=%s", standard));
    /* Unlike -w, this also covers the warnings that Clang makes errors and GCC does not: implicit declarations,
     * mismatched pointers, narrowing, `register`. */
    TT_PUSH(arena, arguments, "-Wno-everything");
    TT_EACH (argument, flags->arguments)
        if (!cxx || !tt_equal(*argument, "-fgnu89-inline"))
            TT_PUSH(arena, arguments, *argument);
    /* Fortifying would rename the C library's functions. */
    if (tt_strings_contain(&arguments, "-D__OPTIMIZE__") &&
        !tt_equal(arguments.items[arguments.count - 1], "-U_FORTIFY_SOURCE"))
        TT_PUSH(arena, arguments, "-U_FORTIFY_SOURCE");
    /* The driver would swap a header for the precompiled one beside it, so these go around the driver. */
    TT_EACH (file, flags->forced) {
        const char *words[] = {"-Xclang", "-include", "-Xclang", *file};
        for (size_t i = 0; i < TT_COUNT(words); i++)
            TT_PUSH(arena, arguments, words[i]);
    }
    return arguments;
}

const char *tt_flag_include_folder(const char *argument)
{
    const char *value = NULL;
    const valued_flag *flag = find_valued(&value, argument);
    return flag && flag->kind == INCLUDE_FOLDER && *value == '/' ? value : NULL;
}

tt_language tt_language_of(const char *path)
{
    const char *suffix = strrchr(tt_path_name(path), '.');
    if (!suffix)
        return TT_LANGUAGE_OTHER;
    if (tt_equal(suffix, ".c"))
        return TT_LANGUAGE_C;
    if (listed_after(" cc cpp cxx c++ cp C CPP ", ".", suffix))
        return TT_LANGUAGE_CXX;
    return listed_after(" h hh hpp hxx h++ H inc inl ipp tcc tpp ", ".", suffix) ? TT_LANGUAGE_UNSET
                                                                                 : TT_LANGUAGE_OTHER;
}
