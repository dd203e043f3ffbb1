# Writes cases/ and data/ from the package's own data sets, with FactoMineR as the oracle.
#
#   micromamba create -p ./r -c conda-forge r-factominer r-missmda r-jsonlite
#   ./r/bin/Rscript tests/reference/make_cases.R        (from the project's root)
#
# A case names its data file, its options, and the expected tables by row label.

suppressMessages({library(FactoMineR); library(jsonlite)})
out <- "tests/reference"
for (folder in c("cases", "data")) dir.create(file.path(out, folder), showWarnings = FALSE)
shipped <- function(name, ...) {
  read.csv(file.path("factorwidgets/datasets", paste0(name, ".csv")), na.strings = "", ...)
}

# ---- data ----

keep <- function(table, name) {
  path <- file.path(out, "data", paste0(name, ".csv"))
  write.csv(cbind(id = rownames(table), table), path, row.names = FALSE, na = "")
  table <- read.csv(path, row.names = 1, stringsAsFactors = TRUE, na.strings = "", check.names = FALSE)
  structure(table, file = basename(path))
}
states <- keep(shipped("states", row.names = 1)[seq(1, 51, 2), ], "states")
penguins <- na.omit(shipped("penguins"))[seq(1, 333, 11), ]
penguins$year <- penguins$year - 2006
penguins <- keep(penguins, "penguins")
survey <- shipped("election")
cross <- function(column) as.data.frame.matrix(table(survey$education, survey[[column]]))
counts <- keep(cbind(cross("party"), cross("self_placement")), "counts")
voters <- keep(survey[seq(1, 944, 24), c("party", "vote", "education", "age")], "voters")

# ---- the reference format ----

as_table <- function(x, columns = NULL, index = NULL) {
  x <- as.matrix(x)
  if (is.null(columns)) columns <- paste0("dim", seq_len(ncol(x)))
  if (is.null(index)) index <- rownames(x)
  list(index = I(index), columns = I(columns), data = unname(x))
}
eigenvalues <- function(eig) {
  eig <- eig[eig[, 1] > 1e-10, , drop = FALSE]
  as_table(eig, c("eigenvalue", "percent", "cumulative_percent"), paste0("dim", seq_len(nrow(eig))))
}
levels_of <- function(data) unlist(lapply(names(data), function(v) paste0(v, "=", levels(data[[v]]))))
aids <- function(prefix, result, names, index = NULL) {
  tables <- lapply(names, function(aid) as_table(result[[aid]], index = index))
  setNames(tables, paste0(prefix, "_", sub(".", "", names, fixed = TRUE)))
}
usual <- c("coord", "contrib", "cos2")
write_case <- function(name, method, data, params, expected, columns = names(data)) {
  case <- list(
    name = name, method = method, data = attr(data, "file"), index_col = "id",
    columns = I(columns), categorical = I(intersect(names(Filter(is.factor, data)), columns)),
    na_values = I(""), params = params,
    oracle = paste("FactoMineR", packageVersion("FactoMineR")), expected = expected
  )
  json <- toJSON(case, auto_unbox = TRUE, digits = I(12), na = "null")
  writeLines(json, file.path(out, "cases", paste0(name, ".json")))
}

# ---- MFA ----

mfa_case <- function(name, data, groups, types, supplementary = NULL, weights = NULL) {
  codes <- c(scaled = "s", centred = "c", qualitative = "n", mixed = "m", frequency = "f")
  passive <- names(groups) %in% supplementary
  fit <- MFA(
    data[unlist(groups)], lengths(groups), unname(codes[types]), ncp = 3, name.group = names(groups),
    num.group.sup = if (any(passive)) which(passive), row.w = if (!is.null(weights)) data[[weights]],
    graph = FALSE
  )
  active <- names(groups)[!passive]
  expected <- c(
    list(
      eigenvalues = eigenvalues(fit$eig),
      group_Lg = as_table(fit$group$Lg, colnames(fit$group$Lg)),
      group_RV = as_table(fit$group$RV, colnames(fit$group$RV)),
      inertia_ratio = as_table(t(fit$inertia.ratio), index = "ratio"),
      row_within_inertia = as_table(fit$ind$within.inertia)
    ),
    aids("row", fit$ind, usual),
    aids("group", fit$group, c("coord", "contrib", "correlation"), active),
    if (!is.null(fit$quanti.var)) aids("quanti", fit$quanti.var, c(usual, "cor")),
    if (!is.null(fit$freq)) aids("freq", fit$freq, usual)
  )
  for (role in c(FALSE, TRUE)) {
    factors <- Filter(is.factor, data[unlist(groups[passive == role])])
    result <- if (role) fit$quali.var.sup else fit$quali.var
    prefix <- if (role) "sup_category" else "category"
    if (length(factors)) expected <- c(expected, aids(prefix, result, c("coord", "v.test"), levels_of(factors)))
  }
  for (g in seq_along(active)) {
    lines <- seq(g, by = length(active), length.out = nrow(data))
    partial <- as_table(fit$ind$coord.partiel[lines, ], index = rownames(data))
    expected[[paste0("row_partial_coord:", active[g])]] <- partial
  }
  params <- list(n_components = 3, groups = lapply(seq_along(groups), function(g) {
    list(name = names(groups)[g], type = types[g], columns = I(groups[[g]]), supplementary = passive[g])
  }))
  params$row_weights <- weights
  write_case(name, "MFA", data, params, expected)
}

mfa_case(
  "mfa_states", states,
  list(crime = c("violent_crime", "murder"), hardship = c("poverty", "high_school", "single_parent"),
       population = c("urban", "white"), region = "region"),
  c("scaled", "centred", "scaled", "qualitative"), supplementary = "region"
)
mfa_case(
  "mfa_penguins_weighted", penguins,
  list(bill = c("bill_length_mm", "bill_depth_mm"), body = c("flipper_length_mm", "body_mass_g"),
       origin = c("species", "island")),
  c("scaled", "scaled", "qualitative"), weights = "year"
)
mfa_case(
  "mfa_counts", counts, list(party = names(counts)[1:7], placement = names(counts)[8:14]),
  c("frequency", "frequency")
)

# ---- PCA, CA, MCA, FAMD ----

fit <- PCA(states, ncp = 3, ind.sup = 5, quanti.sup = 7, quali.sup = 8, graph = FALSE)
write_case("pca_states", "PCA", states, list(
  n_components = 3, scale = TRUE, sup_rows = I(rownames(states)[5]),
  sup_quantitative = I("white"), sup_qualitative = I("region")
), c(
  list(eigenvalues = eigenvalues(fit$eig)), aids("row", fit$ind, usual),
  aids("sup_row", fit$ind.sup, c("coord", "cos2")), aids("quanti", fit$var, usual),
  aids("sup_quanti", fit$quanti.sup, "cor"),
  aids("sup_category", fit$quali.sup, c("coord", "cos2", "v.test"), levels_of(states[8]))
))

fit <- CA(counts, ncp = 3, row.sup = 1, col.sup = 8:14, graph = FALSE)
write_case("ca_counts", "CA", counts, list(
  n_components = 3, sup_rows = I(rownames(counts)[1]), sup_columns = I(names(counts)[8:14])
), c(
  list(eigenvalues = eigenvalues(fit$eig)), aids("row", fit$row, usual), aids("col", fit$col, usual),
  aids("sup_row", fit$row.sup, c("coord", "cos2")), aids("sup_col", fit$col.sup, c("coord", "cos2"))
))

fit <- MCA(voters, ncp = 3, quanti.sup = 4, graph = FALSE)
write_case("mca_voters", "MCA", voters, list(
  n_components = 3, table = "indicator", sup_quantitative = I("age")
), c(
  list(eigenvalues = eigenvalues(fit$eig), quali_eta2 = as_table(fit$var$eta2),
       sup_quanti_cor = as_table(fit$quanti.sup$coord)),
  aids("row", fit$ind, usual), aids("category", fit$var, c(usual, "v.test"), levels_of(voters[1:3]))
))

fit <- FAMD(penguins, ncp = 3, graph = FALSE)
whole <- FAMD(penguins, ncp = 20, graph = FALSE)$eig
write_case("famd_penguins", "FAMD", penguins, list(n_components = 3), c(
  list(eigenvalues = eigenvalues(whole)), aids("row", fit$ind, usual), aids("variable", fit$var, usual),
  aids("category", fit$quali.var, c(usual, "v.test"), levels_of(Filter(is.factor, penguins)))
))

# ---- clusters, imputation, the RV test, a log-linear model ----

fit <- PCA(states[1:7], ncp = 3, graph = FALSE)
tree <- HCPC(fit, nb.clust = 3, consol = FALSE, graph = FALSE)
write_case("hcpc_states", "HCPC", states, list(
  n_clusters = 3, consolidate = FALSE,
  analysis = list(method = "PCA", params = list(n_components = 3, scale = TRUE))
), list(
  row_coord = as_table(fit$ind$coord),
  cluster = as_table(as.integer(tree$data.clust$clust), "cluster", rownames(tree$data.clust)),
  inertia_gain = as_table(tree$call$t$inert.gain[1:8], "gain", paste0(1:8, "->", 2:9))
), names(states)[1:7])

gappy <- penguins[c("species", "bill_length_mm", "bill_depth_mm", "body_mass_g", "sex")]
for (column in 1:5) gappy[column + c(0, 11, 21), column] <- NA
gappy <- keep(gappy, "gappy")
filled <- missMDA::imputeFAMD(gappy, ncp = 2, threshold = 1e-16, maxiter = 20000)$tab.disj
names <- c(names(Filter(is.numeric, gappy)), levels_of(Filter(is.factor, gappy)))
filled <- filled[, sub(".*=", "", names)]
write_case("impute_famd_gappy", "impute_FAMD", gappy, list(n_components = 2), list(
  completed_rows = as_table(filled, names, rownames(gappy)),
  completed_mean = as_table(colMeans(filled), "mean", names)
))

test <- coeffRV(states[1:2], states[3:5])
write_case("rv_states", "RV_test", states, list(
  scale = FALSE, x_columns = names(states)[1:2], y_columns = names(states)[3:5]
), list(statistics = as_table(
  unlist(test[c("rv", "rvstd", "mean", "variance", "skewness", "p.value")]), "value",
  c("rv", "rv_standardized", "mean", "variance", "skewness", "p_value")
)))

crossed <- table(survey[c("education", "party", "vote")])
cells <- keep(as.data.frame(crossed, responseName = "count"), "cells")
margins <- list(c("education", "party"), c("party", "vote"))
fit <- loglin(crossed, margins, fit = TRUE, eps = 1e-11, iter = 10000, print = FALSE)
write_case("loglinear_votes", "loglinear", cells, list(count = "count", margins = margins), list(
  fitted = as_table(as.vector(fit$fit), "fitted", rownames(cells)),
  statistics = as_table(c(fit$lrt, fit$df), "value", c("G2", "df"))
))
