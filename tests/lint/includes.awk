# Checks that includes in ext/ run one way, and that the layers under host do not know SQLite.
BEGIN {
    split("base kernel cmm search analysis host source store vtab auraknn", layers)
    for (level in layers) rank[layers[level]] = level + 0
}

function complain(reason) {
    print FILENAME ":" FNR ": " reason
    failed = 1
}

FNR == 1 {
    split(FILENAME, parts, "[/.]")
    layer = parts[2]
    if (!(layer in rank)) complain("unknown layer " layer)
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
    } else {
        complain("write the header as \"layer/name.h\"")
    }
}

END { exit failed }
