// The API reference: Swagger UI on the service's own OpenAPI file.

// "Try it out" calls this very service, whatever address the file names.
const thisService = () => ({
  statePlugins: {
    spec: {
      wrapActions: {
        updateJsonSpec: (update) => (spec) => update({ ...spec, servers: [{ url: location.origin, description: 'This service' }] }),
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
