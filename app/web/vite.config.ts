import vue from '@vitejs/plugin-vue'
import elementPlusStyles from 'unplugin-element-plus/vite'
import { defineConfig } from 'vite'

export default defineConfig({
  plugins: [vue(), elementPlusStyles({})],
  logLevel: 'warn',
  worker: { format: 'es' },
  build: {
    target: 'chrome93', // public/old-browser.js tells older ones
    assetsInlineLimit: 0, // the pages' policy allows no font in a data: address
    rollupOptions: { input: ['index.html', 'docs.html'] },
    chunkSizeWarningLimit: 2000, // the API reference, which the workspace does not load
  },
  server: { proxy: { '/api': 'http://127.0.0.1:8080' } },
})
