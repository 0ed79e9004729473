#include "host/tokens.h"

static const char spaces[] = " \t\n\r\f";
static const char opening_quotes[] = "\"'`[";

static char closing_quote(char opening) {
    return (char)(opening == '[' ? ']' : opening);
}

static const char *skip_spaces_and_comments(const char *at) {
    for (;;) {
        at += strspn(at, spaces);
        const char *closer = strncmp(at, "--", 2) == 0 ? "\n" : strncmp(at, "/*", 2) == 0 ? "*/" : NULL;
        if (!closer) return at;
        const char *close = strstr(at + 2, closer);
        at = close ? close + strlen(closer) : at + strlen(at);
    }
}

void tokens_advance(Tokens *tokens) {
    const char *at = tokens->start = skip_spaces_and_comments(tokens->end);
    if (!*at) {
        tokens->kind = TOKEN_END;
    } else if (strchr(tokens->marks, *at)) {
        tokens->kind = TOKEN_MARK;
        at++;
    } else if (strchr(opening_quotes, *at)) {
        char close = closing_quote(*at++);
        while (*at && (*at != close || (close != ']' && at[1] == close))) at += *at == close ? 2 : 1;
        tokens->kind = *at ? TOKEN_QUOTED : TOKEN_UNCLOSED;
        at += *at != 0;
    } else {
        tokens->kind = TOKEN_WORD;
        while (*at && !strchr(tokens->marks, *at) && !strchr(opening_quotes, *at) &&
               skip_spaces_and_comments(at) == at)
            at++;
    }
    tokens->end = at;
}

Tokens tokens_open(const char *text, const char *marks) {
    Tokens tokens = {.marks = marks, .end = text};
    tokens_advance(&tokens);
    return tokens;
}

bool tokens_accept(Tokens *tokens, const char *expected) {
    size_t length = strlen(expected);
    if ((size_t)(tokens->end - tokens->start) != length ||
        sqlite3_strnicmp(tokens->start, expected, (int)length) != 0)
        return false;
    tokens_advance(tokens);
    return true;
}

Status tokens_take(Tokens *tokens, char **text) {
    int quoted = tokens->kind == TOKEN_QUOTED;
    TRY(replace_text(text, "%.*s", (int)(tokens->end - tokens->start) - 2 * quoted, tokens->start + quoted));
    if (quoted) {
        char *to = *text;
        for (const char *from = to; *from; from += *from == closing_quote(*tokens->start) ? 2 : 1)
            *to++ = *from;
        *to = 0;
    }
    tokens_advance(tokens);
    return SQLITE_OK;
}
