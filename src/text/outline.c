/* Makes each file's outline once. */
#include "names.h"
#include "traverse_tidy/hash.h"

#include <pthread.h>
#include <stdatomic.h>

static void list_includes(tt_outline *outline, tt_arena *arena, const tt_text *text)
{
    TT_EACH (each, text->directives) {
        const tt_directive *directive = *each;
        if (directive->kind != TT_DIRECTIVE_INCLUDE)
            continue;
        tt_outline_include include = {.header = tt_directive_header(arena, text, directive),
                                      .conditional = directive->parent && !directive->parent->include_guard};
        if (include.header.name)
            TT_PUSH(arena, outline->includes, include);
        else
            TT_PUSH(arena, outline->computed_includes,
                    tt_token_text(arena, text, tt_token_at(text, directive->span.begin) + 2));
    }
}

static tt_outline *make(tt_arena *arena, const tt_source *source, uint64_t hash)
{
    tt_outline *outline = TT_NEW(arena, tt_outline);
    outline->hash = hash;
    tt_source passing = {.path = source->path, .text = source->text, .size = source->size, .arena = tt_arena_new()};
    const tt_text *text = tt_text_lex(&passing);
    list_includes(outline, arena, text);
    tt_outline_names(outline, arena, text);
    tt_arena_free(passing.arena);
    return outline;
}

void tt_outlines_add(tt_outlines *outlines, tt_outline *outline)
{
    *tt_map_slot(outlines->arena, &outlines->by_hash, &outline->hash, sizeof outline->hash) = outline;
}

const tt_outline *tt_outline_of(tt_outlines *outlines, tt_source *source)
{
    void **known = tt_map_slot(outlines->arena, &outlines->by_source, (const void *)&source, sizeof(void *));
    if (*known)
        return *known;
    uint64_t hash = tt_hash(source->text, source->size);
    tt_outline *outline = tt_map_find(&outlines->by_hash, &hash, sizeof hash);
    if (!outline) {
        outline = make(outlines->arena, source, hash);
        tt_outlines_add(outlines, outline);
        outlines->grew = true;
    }
    TT_PUSH(outlines->arena, outlines->used, outline);
    *known = outline;
    return outline;
}

typedef struct {
    const tt_source *source;
    uint64_t hash;
    tt_outline *made;
} task;

typedef struct {
    TT_VEC(task) tasks;
    atomic_size_t next;
} batch;

/* Returns the arena of what it has made. */
static void *work_through(void *shared)
{
    batch *work = shared;
    tt_arena *arena = tt_arena_new();
    for (size_t i = work->next++; i < work->tasks.count; i = work->next++)
        work->tasks.items[i].made = make(arena, work->tasks.items[i].source, work->tasks.items[i].hash);
    return arena;
}

void tt_outlines_prepare(tt_outlines *outlines, const tt_source_list *sources, unsigned threads)
{
    enum { MOST_THREADS = 8, FILES_PER_THREAD = 8 };
    tt_arena *scratch = tt_arena_new();
    batch work = {0};
    TT_EACH (source, *sources) {
        uint64_t hash = tt_hash((*source)->text, (*source)->size);
        if (!tt_map_find(&outlines->by_hash, &hash, sizeof hash))
            TT_PUSH(scratch, work.tasks, (task){.source = *source, .hash = hash});
    }
    pthread_t others[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < threads && started + 1 < MOST_THREADS && started < work.tasks.count / FILES_PER_THREAD &&
           pthread_create(&others[started], NULL, work_through, &work) == 0)
        started++;
    tt_arena_adopt(outlines->arena, work_through(&work));
    while (started) {
        void *arena = NULL;
        pthread_join(others[--started], &arena);
        tt_arena_adopt(outlines->arena, arena);
    }
    TT_EACH (each, work.tasks)
        tt_outlines_add(outlines, each->made);
    outlines->grew |= work.tasks.count > 0;
    tt_arena_free(scratch);
}
