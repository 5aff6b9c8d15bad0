import { createApp } from 'vue'
import App from './App.vue'
import { router } from './router'
import './shell/theme'
import './styles/tokens.css'
import './styles/element.css'
import './styles/base.css'

createApp(App).use(router).mount('#app')
