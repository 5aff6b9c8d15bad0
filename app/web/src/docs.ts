import SwaggerUI from 'swagger-ui-dist/swagger-ui-es-bundle.js'
import 'swagger-ui-dist/swagger-ui.css'

SwaggerUI({
  url: '/api/openapi.json',
  dom_id: '#app',
  validatorUrl: null, // by default it would send the document's address to an outside service
  requestInterceptor(request: { headers: Record<string, string> }) {
    request.headers['X-Requested-With'] = 'docs'
    return request
  },
})
