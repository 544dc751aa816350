# From the root of the repository: docker build -f deploy/Dockerfile -t sniffgate .
FROM rust:1-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p sniffgate

# This base brings the C library and root certificates, and has no shell. Keep it on the same Debian as the build.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /source/target/release/sniffgate /usr/local/bin/sniffgate
USER 65532:65532
EXPOSE 8080 9090
ENTRYPOINT ["sniffgate"]
CMD ["serve", "--listen", "0.0.0.0:8080", "--admin", "0.0.0.0:9090"]
