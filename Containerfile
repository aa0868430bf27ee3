FROM docker.io/library/golang:1.26 AS build
WORKDIR /src
COPY . .
RUN make build

FROM scratch
# For webhooks and mirrors with public certificates.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/ocp-watchdog /ocp-watchdog
USER 65532
ENTRYPOINT ["/ocp-watchdog"]
