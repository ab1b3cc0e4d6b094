FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION=$VERSION BIN=/programs && mkdir /out && go run ./hack/image layer /programs | tar -xpC /out

# The same files and settings as make image gives.
FROM scratch
COPY --from=build /out/ /
ENV PATH=/usr/local/bin HOME=/home/argocd
USER 999:999
ENTRYPOINT ["patchset-controller"]
