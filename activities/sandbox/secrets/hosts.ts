/** This machine, or a container on it. A name without a dot is taken for a service of Docker Compose. */
export function isLocalHost(host: string): boolean {
  return /^([\w-]*|127\.[\d.]+|0\.0\.0\.0|\[?::1\]?|.*\.(localhost|test|docker\.internal))$/i.test(host);
}
