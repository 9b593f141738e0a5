# For each graph: the median seconds of bnlearn's cpdag, and the arcs of its result.
suppressMessages(library(bnlearn))
request <- jsonlite::fromJSON(file("stdin"), simplifyDataFrame = FALSE)

measure <- function(graph) {
  dag <- empty.graph(graph$nodes)
  arcs(dag) <- graph$directed
  seconds <- replicate(request$repeats, {
    began <- Sys.time()
    cpdag(dag)
    as.numeric(Sys.time() - began, units = "secs")
  })
  list(seconds = median(seconds), arcs = unname(arcs(cpdag(dag))))
}

cat(jsonlite::toJSON(lapply(request$graphs, measure), auto_unbox = TRUE, digits = NA))
