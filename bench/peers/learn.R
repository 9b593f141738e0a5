# Runs bnlearn's learners on one CSV, already in memory. For each: the seconds and the arcs, of
# which an undirected one comes both ways; or, past the cap, only the seconds that it was given.
suppressMessages(library(bnlearn))
request <- jsonlite::fromJSON(file("stdin"))
rows <- read.csv(request$csv, colClasses = "factor", na.strings = "", check.names = FALSE)

# Resamples are independent, so this is where more cores help bnlearn.
resample <- function() {
  shares <- lengths(parallel::splitIndices(request$resamples, request$cores))
  parts <- parallel::mclapply(shares, function(count) boot.strength(rows, R = count, algorithm = "hc"),
                              mc.cores = request$cores)
  strength <- if (length(parts) > 1) do.call(mean, c(parts, list(weights = shares))) else parts[[1]]
  suppressWarnings(cpdag(averaged.network(strength, threshold = 0.5)))
}

learners <- list(
  hc = function() hc(rows, score = "bic"),
  tabu = function() tabu(rows, score = "bic"),
  pc = function() suppressWarnings(pc.stable(rows, test = "mi-adf", alpha = 0.01)),
  bootstrap = resample
)

run_once <- function(learner, cap) {
  began <- Sys.time()
  elapsed <- function() as.numeric(Sys.time() - began, units = "secs")
  setTimeLimit(elapsed = cap)
  on.exit(setTimeLimit())
  tryCatch({
    graph <- learner()
    list(seconds = elapsed(), arcs = unname(arcs(graph)))
  }, error = function(fault) if (elapsed() < cap) stop(fault) else list(seconds = cap))
}

measure <- function(name) {
  run <- function() run_once(learners[[name]], request$caps[[name]])
  result <- run()
  if (result$seconds < 1)
    result$seconds <- median(c(result$seconds, run()$seconds, run()$seconds))
  result
}

# R's time limit cannot stop compiled code, of which one call takes minutes on a wide table.
measure_in_child <- function(name) {
  cap <- request$caps[[name]]
  child <- parallel::mcparallel(measure(name))
  result <- parallel::mccollect(child, wait = FALSE, timeout = max(cap, 3) + 0.5)[[1]]
  if (inherits(result, "try-error")) stop(result)
  if (!is.null(result)) return(result)
  tools::pskill(child$pid, tools::SIGKILL)
  suppressWarnings(parallel::mccollect(child))
  list(seconds = cap)
}

results <- sapply(names(request$caps), measure_in_child, simplify = FALSE)
cat(jsonlite::toJSON(results, auto_unbox = TRUE, digits = NA))
