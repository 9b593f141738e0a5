# Scores candidate DAGs with bnlearn, one call each, with the rows already in memory.
# With `export`, the rows are bnlearn's own `coronary` survey, and are also written to that file.
suppressPackageStartupMessages({
  library(bnlearn)
  library(jsonlite)
})
request <- fromJSON(file("stdin"), simplifyVector = FALSE)

if (is.null(request$export)) {
  rows <- read.csv(request$csv, colClasses = "factor", check.names = FALSE, na.strings = "")
} else {
  rows <- coronary
  write.csv(rows, request$export, row.names = FALSE)
}

dags <- lapply(request$candidates, function(edges) {
  dag <- empty.graph(names(rows))
  if (length(edges)) arcs(dag) <- matrix(unlist(edges), ncol = 2, byrow = TRUE)
  dag
})

began <- Sys.time()
bdeu <- sapply(dags, score, data = rows, type = "bde", iss = 1)
seconds <- as.numeric(Sys.time() - began, units = "secs")
bic <- if (!is.null(request$export)) sapply(dags, score, data = rows, type = "bic")
cat(toJSON(list(seconds = unbox(seconds), bdeu = bdeu, bic = bic), digits = I(17)))
