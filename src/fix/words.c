/* Which files may hold a word. A few searches read the files; after many, an index of all words is cheaper. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

/* Indexing a file costs about this many searches of it. */
enum { SEARCHES_PER_INDEX = 50 };

struct tt_word_index {
    size_t searched; /* Files, so far. */
    bool built;
    tt_map files;  /* For each word, the tt_strings of the files that have it. */
    tt_map pastes; /* For each list of files, whether one has a "##". */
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
        tt_strings *files = tt_map_object(fixer->arena, &fixer->words->files, source->text + word.begin,
                                          word.end - word.begin, sizeof *files);
        if (!files->count || files->items[files->count - 1] != path)
            TT_PUSH(fixer->arena, *files, path);
    }
    tt_lexer_free(lexer);
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

tt_strings tt_files_with_word(tt_fixer *fixer, const tt_strings *paths, const char *word)
{
    struct tt_word_index *index = word_index(fixer);
    const tt_strings *all = tt_files_near(fixer, NULL);
    index->searched += paths->count;
    if (paths->count <= 1 || index->searched <= all->count * SEARCHES_PER_INDEX)
        return *paths;
    for (size_t i = 0; !index->built && i < all->count; i++)
        index_file(fixer, all->items[i]);
    index->built = true;
    tt_strings found = {0};
    const tt_strings *files = tt_map_get(&index->files, word);
    for (size_t i = 0; files && i < files->count; i++)
        if (bsearch((const void *)&files->items[i], (const void *)paths->items, paths->count, sizeof(char *),
                    compare_paths))
            TT_PUSH(fixer->arena, found, files->items[i]);
    return found;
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
