/* The cache: one file for each key, named by the key's hash. A file is a checksum, the key and the value. Files are
 * replaced atomically, so runs can share a folder without locks.
 *
 * The value for a request is a response, which lists the content of every file that was read and every path where
 * none was found. The value for a project is the outlines of its files. */
#include "cache.h"

#include "traverse_tidy/hash.h"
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

/* A reader of the key's value, in the key's arena. It has failed if there is none. */
static tt_codec read_entry(const tt_cache *cache, const tt_buffer *key)
{
    const char *path = path_of(cache, key);
    size_t size = 0;
    const char *bytes = tt_file_read(&size, key->arena, path);
    uint64_t checksum = 0;
    size_t head = sizeof checksum + key->size;
    if (!bytes || size < head || memcmp(bytes + sizeof checksum, key->data, key->size) != 0)
        return (tt_codec){.arena = key->arena, .failed = true};
    memcpy(&checksum, bytes, sizeof checksum);
    if (checksum != tt_hash(bytes + head, size - head))
        return (tt_codec){.arena = key->arena, .failed = true};
    utimensat(AT_FDCWD, path, NULL, 0);
    return tt_codec_reader(key->arena, bytes + head, size - head);
}

/* An entry, to which the value is yet to be added. */
static tt_buffer start_entry(const tt_buffer *key)
{
    tt_buffer entry = {.arena = key->arena};
    tt_buffer_add(&entry, &(uint64_t){0}, sizeof(uint64_t));
    tt_buffer_add(&entry, key->data, key->size);
    return entry;
}

static void write_entry(tt_cache *cache, const tt_buffer *key, tt_buffer *entry)
{
    if (!cache->grew && !tt_is_folder(cache->folder) && tt_make_folders(cache->folder))
        tt_file_replace(tt_path_join(key->arena, cache->folder, ".gitignore"), "*\n", 2);
    cache->grew = true;
    size_t head = sizeof(uint64_t) + key->size;
    uint64_t checksum = tt_hash(entry->data + head, entry->size - head);
    memcpy(entry->data, &checksum, sizeof checksum);
    tt_file_replace(path_of(cache, key), entry->data, entry->size);
}

static tt_buffer outlines_key(tt_arena *arena, const tt_cache *cache)
{
    tt_buffer key = {.arena = arena};
    tt_buffer_printf(&key, "outlines\n%s\n%s\n", cache->project->root, cache->tool);
    return key;
}

static void load_outlines(const tt_cache *cache)
{
    tt_outlines *outlines = &cache->project->outlines;
    tt_buffer key = outlines_key(outlines->arena, cache);
    tt_codec reader = read_entry(cache, &key);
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
    tt_buffer entry = start_entry(&key);
    tt_codec writer = tt_codec_writer(&entry);
    TT_EACH (outline, cache->project->outlines.used)
        tt_code_outline(&writer, *outline);
    write_entry(cache, &key, &entry);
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

static tt_buffer key_of(tt_arena *arena, const tt_cache *cache, const tt_request *request)
{
    tt_buffer key = tt_request_key(arena, request);
    tt_buffer_add(&key, cache->tool, strlen(cache->tool) + 1);
    return key;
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
    size_t size = source ? source->size : 0;
    const char *text = source ? source->text : tt_file_read(&size, scratch, past->path);
    tt_dependency now = {past->path, TT_DEPENDS_ON_CONTENT, text ? tt_hash(text, size) : 0};
    if (!text)
        now.kind = access(past->path, F_OK) == 0 ? TT_DEPENDS_ON_PRESENCE : TT_DEPENDS_ON_ABSENCE;
    tt_arena_free(scratch);
    return now;
}

static bool holds(tt_cache *cache, const tt_dependency *past)
{
    tt_dependency *now =
        tt_map_object(cache->project->arena, &cache->paths, past->path, strlen(past->path), sizeof *now);
    if (!now->path)
        *now = look_at(cache, past);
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
    tt_buffer key = key_of(arena, cache, request);
    tt_codec reader = read_entry(cache, &key);
    *response = (tt_response){0};
    if (!reader.failed)
        tt_code_response(&reader, response);
    return !reader.failed && all_hold(cache, arena, &response->dependencies) &&
           all_hold(cache, arena, &response->shared_dependencies);
}

void tt_cache_store(tt_cache *cache, const tt_request *request, tt_response *response)
{
    if (!cache || !response->dependencies.size)
        return;
    tt_buffer key = key_of(tt_arena_new(), cache, request);
    tt_buffer entry = start_entry(&key);
    tt_codec writer = tt_codec_writer(&entry);
    tt_code_response(&writer, response);
    write_entry(cache, &key, &entry);
    tt_arena_free(key.arena);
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
