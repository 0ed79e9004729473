/* Splits an option, or the text of a trigger, into words, quoted names and punctuation. */
#ifndef AURAKNN_TOKENS_H
#define AURAKNN_TOKENS_H

#include "host/text.h"

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_QUOTED, TOKEN_MARK, TOKEN_UNCLOSED } TokenKind;

typedef struct Tokens {
    const char *marks; /* the characters that are tokens by themselves */
    const char *start, *end;
    TokenKind kind;
} Tokens;

/* Stands on the first token. */
Tokens tokens_open(const char *text, const char *marks);
void tokens_advance(Tokens *tokens);

/* Steps over the present token if it is this mark or bare word, in any case. */
bool tokens_accept(Tokens *tokens, const char *expected);

static inline bool tokens_on_name(const Tokens *tokens) {
    return tokens->kind == TOKEN_WORD || tokens->kind == TOKEN_QUOTED;
}

/* Copies the present word or name, unquoted, and steps over it. */
Status tokens_take(Tokens *tokens, char **text);

#endif
