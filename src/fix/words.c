/* Which files may hold a word. A few searches read the files; after many, an index of all words is cheaper. */
#include "internal.h"
#include "traverse_tidy/hash.h"

#include <stdlib.h>
#include <string.h>

/* Indexing a file costs about this many searches of it. */
enum { SEARCHES_PER_INDEX = 50 };
enum { BUCKETS = 1 << 16 };

struct tt_word_index {
    size_t searched;           /* Files, so far. */
    tt_strings *files;         /* For each bucket of words, the files that have one of them. NULL until it is built. */
    tt_map pastes;             /* For each list of files, whether one has a "##". */
    tt_map macros;             /* For each macro's name, the tt_strings of the `outlined` files that define it. */
    tt_map outlined, surveyed; /* Sets of files: those, and the ones whose neighbours are all among them. */
};

static struct tt_word_index *word_index(tt_fixer *fixer)
{
    if (!fixer->words)
        fixer->words = TT_NEW(fixer->arena, struct tt_word_index);
    return fixer->words;
}

static void index_file(tt_fixer *fixer, const char *path)
{
    const tt_source *source = tt_sources_get(fixer->sources, path);
    if (!source)
        return;
    tt_lexer *lexer = tt_lexer_new(source->text, source->size);
    for (tt_lexeme word; tt_lexer_next(&word, lexer);) {
        if (word.kind != TT_TOKEN_WORD)
            continue;
        tt_strings *files = &fixer->words->files[tt_hash(source->text + word.begin, word.end - word.begin) % BUCKETS];
        if (!files->count || files->items[files->count - 1] != path)
            TT_PUSH(fixer->arena, *files, path);
    }
    tt_lexer_free(lexer);
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* `paths` is sorted. */
static tt_strings among(tt_arena *arena, const tt_strings *files, const tt_strings *paths)
{
    tt_strings found = {0};
    for (size_t i = 0; files && paths->count && i < files->count; i++)
        if (bsearch((const void *)&files->items[i], (const void *)paths->items, paths->count, sizeof(char *),
                    compare_paths))
            TT_PUSH(arena, found, files->items[i]);
    return found;
}

static void index_macros(tt_fixer *fixer, const char *path)
{
    tt_source *source = tt_sources_get(fixer->sources, path);
    if (!source)
        return;
    TT_EACH (macro, tt_outline_of(&fixer->check->project->outlines, source)->macros) {
        tt_strings *files =
            tt_map_object(fixer->arena, &fixer->words->macros, macro->name, strlen(macro->name), sizeof *files);
        TT_PUSH(fixer->arena, *files, path);
    }
}

tt_strings tt_files_with_macro(tt_fixer *fixer, const char *near, const char *name)
{
    struct tt_word_index *index = word_index(fixer);
    const tt_strings *paths = tt_files_near(fixer, near);
    if (tt_map_add(fixer->arena, &index->surveyed, near))
        TT_EACH (path, *paths)
            if (tt_map_add(fixer->arena, &index->outlined, *path))
                index_macros(fixer, *path);
    tt_strings found = among(fixer->arena, tt_map_get(&index->macros, name), paths);
    tt_strings_sort(&found);
    return found;
}

tt_strings tt_files_with_word(tt_fixer *fixer, const tt_strings *paths, const char *word)
{
    struct tt_word_index *index = word_index(fixer);
    const tt_strings *all = tt_files_near(fixer, NULL);
    index->searched += paths->count;
    if (paths->count <= 1 || index->searched <= (size_t)all->count * SEARCHES_PER_INDEX)
        return *paths;
    if (!index->files) {
        index->files = TT_ARRAY(fixer->arena, tt_strings, BUCKETS);
        TT_EACH (path, *all)
            index_file(fixer, *path);
    }
    return among(fixer->arena, &index->files[tt_hash(word, strlen(word)) % BUCKETS], paths);
}

bool tt_files_paste(tt_fixer *fixer, const tt_strings *paths)
{
    enum {
        UNASKED,
        NO,
        YES
    } *answer =
        tt_map_object(fixer->arena, &word_index(fixer)->pastes, (const void *)&paths, sizeof(void *), sizeof *answer);
    for (size_t i = 0; *answer == UNASKED && i < paths->count; i++) {
        const tt_source *source = tt_sources_get(fixer->sources, paths->items[i]);
        if (source && strstr(source->text, "##"))
            *answer = YES;
    }
    if (*answer == UNASKED)
        *answer = NO;
    return *answer == YES;
}
