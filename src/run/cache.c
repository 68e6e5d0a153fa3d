/* The cache: one file for each key, named by the key's hash. A file is a checksum, the key and the value. Files are
 * replaced atomically, so runs can share a folder without locks.
 *
 * The value for a request is a response, which lists the content of every file that was read and every path where
 * none was found. A project has an entry for the outlines of its files, and one for each result. */
#include "cache.h"

#include "traverse_tidy/hash.h"
#include "traverse_tidy/journal.h"
#include "traverse_tidy/os.h"

#include <assert.h>
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".traverse-tidy-cache"

enum { FEWEST_OUTLINES = 8 }; /* That are worth an entry. */

struct tt_cache {
    tt_project *project;
    const char *folder;
    const char *tool; /* What identifies this program with its rules, and its environment. */
    long mebibytes;
    bool grew;
    tt_map paths;   /* The tt_dependency that describes each path now. */
    tt_map changed; /* The paths that made an entry stale. */
    tt_map lists;   /* By the hash of a list of dependencies: whether it holds. */
};

static const char *folder_for(const tt_project *project)
{
    const char *chosen = project->options->cache_folder;
    const char *base = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (chosen)
        return tt_path_join(project->arena, project->options->folder, chosen);
    if (base && base[0] == '/')
        return tt_path_join(project->arena, base, "traverse-tidy");
    return home && home[0] == '/' ? tt_path_join(project->arena, home, ".cache/traverse-tidy") : NULL;
}

static const char *path_of(const tt_cache *cache, const tt_buffer *key)
{
    return tt_format(key->arena, "%s/%016" PRIx64 SUFFIX, cache->folder, tt_hash(key->data, key->size));
}

/* The key as an entry holds it. */
static tt_buffer whole_key(tt_arena *arena, const tt_cache *cache, const tt_buffer *key)
{
    tt_buffer whole = {.arena = arena};
    tt_buffer_add(&whole, key->data, key->size);
    tt_buffer_add(&whole, cache->tool, strlen(cache->tool) + 1);
    return whole;
}

tt_codec tt_cache_read(const tt_cache *cache, const tt_buffer *key)
{
    tt_buffer whole = whole_key(key->arena, cache, key);
    const char *path = path_of(cache, &whole);
    size_t size = 0;
    tt_journal *journal = tt_journal_switch(NULL);
    const char *bytes = tt_file_read(&size, key->arena, path);
    tt_journal_switch(journal);
    uint64_t checksum = 0;
    size_t head = sizeof checksum + whole.size;
    if (!bytes || size < head || memcmp(bytes + sizeof checksum, whole.data, whole.size) != 0)
        return (tt_codec){.arena = key->arena, .failed = true};
    memcpy(&checksum, bytes, sizeof checksum);
    if (checksum != tt_hash(bytes + head, size - head))
        return (tt_codec){.arena = key->arena, .failed = true};
    utimensat(AT_FDCWD, path, NULL, 0);
    return tt_codec_reader(key->arena, bytes + head, size - head);
}

void tt_cache_write(tt_cache *cache, const tt_buffer *key, const tt_buffer *value)
{
    tt_journal *journal = tt_journal_switch(NULL);
    tt_buffer entry = {.arena = tt_arena_new()};
    if (!cache->grew && !tt_is_folder(cache->folder) && tt_make_folders(cache->folder))
        tt_file_replace(tt_path_join(entry.arena, cache->folder, ".gitignore"), "*\n", 2);
    cache->grew = true;
    tt_buffer whole = whole_key(entry.arena, cache, key);
    tt_buffer_add(&entry, &(uint64_t){tt_hash(value->data, value->size)}, sizeof(uint64_t));
    tt_buffer_add(&entry, whole.data, whole.size);
    tt_buffer_add(&entry, value->data, value->size);
    tt_file_replace(path_of(cache, &whole), entry.data, entry.size);
    tt_arena_free(entry.arena);
    tt_journal_switch(journal);
}

static tt_buffer outlines_key(tt_arena *arena, const tt_cache *cache)
{
    tt_buffer key = {.arena = arena};
    tt_buffer_printf(&key, "outlines\n%s\n", cache->project->root);
    return key;
}

static void load_outlines(const tt_cache *cache)
{
    tt_outlines *outlines = &cache->project->outlines;
    tt_buffer key = outlines_key(outlines->arena, cache);
    tt_codec reader = tt_cache_read(cache, &key);
    while (!reader.failed && reader.at < reader.end) {
        tt_outline *outline = TT_NEW(outlines->arena, tt_outline);
        tt_code_outline(&reader, outline);
        if (!reader.failed)
            tt_outlines_add(outlines, outline);
    }
}

static void store_outlines(tt_cache *cache)
{
    tt_buffer key = outlines_key(tt_arena_new(), cache);
    tt_buffer value = {.arena = key.arena};
    tt_codec writer = tt_codec_writer(&value);
    TT_EACH (outline, cache->project->outlines.used)
        tt_code_outline(&writer, *outline);
    tt_cache_write(cache, &key, &value);
    tt_arena_free(key.arena);
}

tt_cache *tt_cache_open(tt_project *project, long mebibytes)
{
    struct stat self;
    const char *folder = folder_for(project);
    if (project->options->no_cache || project->options->exhaustive || !folder || stat("/proc/self/exe", &self) != 0)
        return NULL;
    tt_buffer tool = {.arena = project->arena};
    tt_buffer_printf(&tool, TT_VERSION " %jd %jd.%ld", (intmax_t)self.st_size, (intmax_t)self.st_mtim.tv_sec,
                     self.st_mtim.tv_nsec);
    const char *variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    for (size_t i = 0; i < TT_COUNT(variables); i++)
        tt_buffer_printf(&tool, "\n%s", getenv(variables[i]) ? getenv(variables[i]) : "");
    tt_cache *cache = TT_NEW(project->arena, tt_cache);
    *cache = (tt_cache){.project = project, .folder = folder, .tool = tool.data, .mebibytes = mebibytes};
    load_outlines(cache);
    return cache;
}

static const tt_source *overlay_of(tt_arena *scratch, const tt_sources *sources, const char *path)
{
    const char *real = sources->overlays.count ? tt_path_real(scratch, path) : NULL;
    const tt_source *source = real ? tt_map_get(&sources->files, real) : NULL;
    return source && source->overlay ? source : NULL;
}

static tt_dependency look_at(const tt_cache *cache, const tt_dependency *past)
{
    tt_sources *sources = cache->project->sources;
    tt_arena *scratch = tt_arena_new();
    const tt_source *source = tt_map_get(&sources->files, past->path);
    source = source ? source : overlay_of(scratch, sources, past->path);
    bool exists = source || tt_exists(past->path);
    size_t size = source ? source->size : 0;
    const char *text = source ? source->text : NULL;
    if (exists && !source)
        text = tt_file_read(&size, scratch, past->path);
    tt_dependency now = {.kind = TT_DEPENDS_ON_CONTENT, .hash = text ? tt_hash(text, size) : 0};
    if (!text)
        now.kind = exists ? TT_DEPENDS_ON_PRESENCE : TT_DEPENDS_ON_ABSENCE;
    tt_arena_free(scratch);
    return now;
}

static bool holds(tt_cache *cache, const tt_dependency *past)
{
    tt_dependency *now =
        tt_map_object(cache->project->arena, &cache->paths, past->path, strlen(past->path), sizeof *now);
    if (!now->path) {
        *now = look_at(cache, past);
        now->path = tt_strdup(cache->project->arena, past->path);
    }
    bool same = past->kind == TT_DEPENDS_ON_PRESENCE ? now->kind != TT_DEPENDS_ON_ABSENCE
                                                     : now->kind == past->kind && now->hash == past->hash;
    if (!same)
        tt_map_add(cache->project->arena, &cache->changed, past->path);
    return same;
}

bool tt_cache_saw_change(const tt_cache *cache, const char *path)
{
    return cache && tt_map_get(&cache->changed, path);
}

/* Many entries have the same list from a shared preamble, which is then checked once. */
static bool all_hold(tt_cache *cache, tt_arena *arena, const tt_bytes *list)
{
    uint64_t hash = tt_hash(list->data, list->size);
    enum {
        UNASKED,
        HOLDS,
        STALE
    } *known = tt_map_object(cache->project->arena, &cache->lists, &hash, sizeof hash, sizeof *known);
    if (*known == UNASKED) {
        tt_dependencies dependencies = {0};
        tt_codec reader = tt_codec_reader(arena, list->data, list->size);
        if (list->size)
            tt_code_dependencies(&reader, &dependencies);
        *known = reader.failed ? STALE : HOLDS;
        TT_EACH (dependency, dependencies)
            if (*known == HOLDS && !holds(cache, dependency))
                *known = STALE;
    }
    return *known == HOLDS;
}

bool tt_cache_load(tt_response *response, tt_arena *arena, tt_cache *cache, const tt_request *request)
{
    if (!cache)
        return false;
    tt_buffer key = tt_request_key(arena, request);
    tt_codec reader = tt_cache_read(cache, &key);
    *response = (tt_response){0};
    if (!reader.failed)
        tt_code_response(&reader, response);
    return !reader.failed && all_hold(cache, arena, &response->dependencies) &&
           all_hold(cache, arena, &response->shared_dependencies);
}

bool tt_cache_store(tt_cache *cache, const tt_request *request, tt_response *response)
{
    if (!cache || !response->dependencies.size)
        return false;
    tt_buffer key = tt_request_key(tt_arena_new(), request);
    tt_buffer value = {.arena = key.arena};
    tt_codec writer = tt_codec_writer(&value);
    tt_code_response(&writer, response);
    tt_cache_write(cache, &key, &value);
    bool is_current = all_hold(cache, key.arena, &response->dependencies) &&
                      all_hold(cache, key.arena, &response->shared_dependencies);
    tt_arena_free(key.arena);
    return is_current;
}

typedef struct {
    const char *name;
    struct stat status;
} stored;

static int newest_first(const void *left, const void *right)
{
    const struct timespec *first = &((const stored *)left)->status.st_mtim;
    const struct timespec *second = &((const stored *)right)->status.st_mtim;
    if (first->tv_sec != second->tv_sec)
        return first->tv_sec > second->tv_sec ? -1 : 1;
    return (first->tv_nsec < second->tv_nsec) - (first->tv_nsec > second->tv_nsec);
}

void tt_cache_close(tt_cache *cache)
{
    if (cache && cache->project->outlines.grew && cache->project->outlines.used.count >= FEWEST_OUTLINES)
        store_outlines(cache);
    DIR *folder = cache && cache->grew ? opendir(cache->folder) : NULL;
    if (!folder)
        return;
    tt_remove_abandoned(cache->folder);
    int descriptor = dirfd(folder);
    assert(descriptor >= 0);
    tt_arena *scratch = tt_arena_new();
    TT_VEC(stored) entries = {0};
    for (const struct dirent *each; (each = readdir(folder));) {
        stored entry = {tt_strdup(scratch, each->d_name)};
        if (tt_ends_with(entry.name, SUFFIX) && fstatat(descriptor, entry.name, &entry.status, 0) == 0)
            TT_PUSH(scratch, entries, entry);
    }
    TT_SORT(entries, newest_first);
    int64_t total = 0;
    TT_EACH (entry, entries) {
        total += entry->status.st_size;
        if (total > (int64_t)cache->mebibytes << 20)
            unlinkat(descriptor, entry->name, 0);
    }
    closedir(folder);
    tt_arena_free(scratch);
}
