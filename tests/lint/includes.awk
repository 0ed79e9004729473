# Checks that dependencies in ext/ run one way, and that the layers under host do not know SQLite.
# A module is x.c with x.h. It depends on the modules that it includes, and on those whose functions it calls.
BEGIN {
    split("base kernel cmm search analysis host source store vtab auraknn", layers)
    for (level in layers) rank[layers[level]] = level + 0
}

function complain(reason) {
    print FILENAME ":" FNR ": " reason
    failed = 1
}

function module_of(path) {
    sub(/^ext\//, "", path)
    sub(/\.[ch]$/, "", path)
    return path
}

# "analysis/graph/" for a module in that sub-folder of a layer, and otherwise "".
function subfolder_of(name,    parts) {
    return split(name, parts, "/") > 2 ? parts[1] "/" parts[2] "/" : ""
}

function add_edge(from, to) {
    if (from == to || (from, to) in has_edge) return
    has_edge[from, to] = 1
    edges[from] = edges[from] " " to
}

function depend(from, to) {
    add_edge(from, to)
    if (subfolder_of(from) && subfolder_of(to)) add_edge(subfolder_of(from), subfolder_of(to))
}

# Depth first. `path` leads to `node`, so an edge back into it closes a circle.
function visit(node, path,    targets, count, i) {
    if (index(path, " " node " ")) {
        print "circle:" substr(path, index(path, " " node " ")) node
        failed = 1
    }
    if (node in visited) return
    visited[node] = 1
    count = split(edges[node], targets, " ")
    for (i = 1; i <= count; i++) visit(targets[i], (path ? path : " ") node " -> ")
}

FNR == 1 {
    split(FILENAME, parts, "[/.]")
    layer = parts[2]
    if (!(layer in rank)) complain("unknown layer " layer)
    module = module_of(FILENAME)
    nodes[++node_count] = module
    if (subfolder_of(module)) nodes[++node_count] = subfolder_of(module)
}

/^[ \t]*#[ \t]*include/ {
    split($0, quoted, "[\"<>]")
    split(quoted[2], parts, "[/.]")
    target = parts[1]
    # The SQL templates and the public header count as SQLite.
    if (target ~ /^(sqlite3.*|sql|auraknn)$/) {
        if (rank[layer] < rank["host"]) complain(layer " must not know SQLite")
    } else if ($0 ~ /include[ \t]*</) {
        next
    } else if (target in rank) {
        if (rank[target] > rank[layer]) complain(layer " must not include " target)
        depend(module, module_of(quoted[2]))
    } else {
        complain("write the header as \"layer/name.h\"")
    }
    next
}

# In a C file, a function's definition starts at the margin.
FILENAME ~ /\.c$/ && /^[A-Za-z]/ && !/;$/ && match($0, /[a-z_][a-z0-9_]*\(/) {
    name = substr($0, RSTART, RLENGTH - 1)
    if ($1 ~ /^(static|typedef|INLINE|ROUTINE)$/) private[module, name] = 1
    else definer[name] = module
}

# Calls are indented. One through a member, as in `kernel->name(`, is no dependency.
/^ / && !/^ *\/?\*/ {
    for (rest = $0; match(rest, /(->|\.)?[A-Za-z_][A-Za-z0-9_]*\(/); rest = substr(rest, RSTART + RLENGTH))
        calls[module, substr(rest, RSTART, RLENGTH - 1)] = 1
}

END {
    for (call in calls) {
        split(call, parts, SUBSEP)
        if (parts[2] in definer && !(call in private)) depend(parts[1], definer[parts[2]])
    }
    for (i = 1; i <= node_count; i++) visit(nodes[i], "")
    exit failed
}
