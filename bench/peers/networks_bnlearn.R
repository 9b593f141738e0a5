# bnlearn's side of bench/networks.py.
suppressMessages(library(bnlearn))
request <- jsonlite::fromJSON(file("stdin"))

read_network <- function(path) if (endsWith(path, ".net")) read.net(path) else read.bif(path)

# Each table's axes, slowest first, and its cells.
tables <- function(path) {
  lapply(unclass(read_network(path)), function(node) {
    list(
      axes = rev(c(node$node, node$parents)),
      states = rev(unname(dimnames(node$prob))),
      cells = as.vector(node$prob)
    )
  })
}

best_seconds <- function(work) min(replicate(request$runs, system.time(work())[["elapsed"]]))

timings <- function(path, rows) {
  network <- read_network(path)
  data <- rbn(network, rows)
  dag <- bn.net(network)
  list(
    sample = jsonlite::unbox(best_seconds(function() rbn(network, rows))),
    fit = jsonlite::unbox(best_seconds(function() bn.fit(dag, data, method = "bayes")))
  )
}

reply <- if (is.null(request$rows)) lapply(request$files, tables) else timings(request$files, request$rows)
cat(jsonlite::toJSON(reply, digits = NA))
