\name{write_bag_classifier}
\alias{write_bag_classifier}
\alias{read_bag_classifier}
\title{Share a Bag Classifier with Other Languages}
\description{
  Writes and reads the model format that repsel has in every language. It holds the labels as text or
  as numbers, and the names of the features, but not those of the bags. Within R,
  \code{\link{saveRDS}} keeps those too.
}
\usage{
write_bag_classifier(model, file)

read_bag_classifier(file)
}
\arguments{
  \item{model}{The result of \code{\link{bag_classifier}}.}
  \item{file}{A path. For writing also a binary connection, and for reading also a raw vector.}
}
\value{The classifier; invisibly from \code{write_bag_classifier}.}
\examples{
bags <- split(CO2[c("conc", "uptake")], CO2$Plant)
model <- bag_classifier(bags, CO2$Type[match(names(bags), CO2$Plant)])
file <- tempfile()
write_bag_classifier(model, file)
predict(read_bag_classifier(file), bags)
unlink(file)
}
