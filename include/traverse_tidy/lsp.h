/* The language server. */
#ifndef TRAVERSE_TIDY_LSP_H
#define TRAVERSE_TIDY_LSP_H

#include "traverse_tidy/options.h"

TT_BEGIN_DECLS

/* Serves one client over standard input and output until it leaves. False when it left without `shutdown`. */
bool tt_lsp_serve(const tt_options *options);

TT_END_DECLS

#endif
