// The API reference: Swagger UI on the service's own OpenAPI file.

/** Swagger UI does not show the roles in an operation's security, so they go into its description. */
function withRoles(spec) {
  const described = structuredClone(spec);
  for (const operation of Object.values(described.paths).flatMap(Object.values).filter((part) => part.operationId)) {
    const security = operation.security ?? spec.security;
    const roles = security.flatMap(Object.values).flat();
    const callers = [...new Set(roles)].join(', ') || (security.length ? 'any' : 'needs no token');
    operation.description = `${operation.description ?? ''}\n\n**Roles:** ${callers}.`;
  }
  return described;
}

// "Try it out" calls this very service, whatever address the file names.
const thisService = () => ({
  statePlugins: {
    spec: {
      wrapActions: {
        updateJsonSpec: (update) => (spec) => update({ ...withRoles(spec), servers: [{ url: location.origin, description: 'This service' }] }),
      },
    },
  },
});

const dark = matchMedia('(prefers-color-scheme: dark)');
dark.onchange = () => document.documentElement.classList.toggle('dark-mode', dark.matches);
dark.onchange();

// The renderer's script comes after this one.
document.addEventListener('DOMContentLoaded', () => window.SwaggerUIBundle({
  dom_id: '#reference',
  url: '/openapi.yaml',
  plugins: [thisService],
  deepLinking: true,
  defaultModelsExpandDepth: 0,
  displayRequestDuration: true,
  validatorUrl: null,
}));
