FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION=$VERSION BIN=/out

# One image serves as the controller and as the Argo CD sidecar.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/patchset /out/patchset-controller /usr/local/bin/
COPY cmp/plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
ENV PATH=/usr/local/bin HOME=/home/argocd
USER 65532:65532
ENTRYPOINT ["patchset-controller"]
