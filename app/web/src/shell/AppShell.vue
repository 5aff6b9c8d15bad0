<script setup lang="ts">
import { Expand } from '@element-plus/icons-vue'
import { nextTick, ref, watch } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { activity } from '../activity/activity'
import { drawAttention } from '../activity/attention'
import { may } from '../auth/session'
import IconButton from '../components/IconButton.vue'
import { t } from '../wording'
import SideBar from './SideBar.vue'

const route = useRoute()
const menuOpen = ref(false)
const main = ref<HTMLElement>()
watch(route, () => (menuOpen.value = false))
if (may('chat:use')) drawAttention(useRouter())

async function skipToContent() {
  menuOpen.value = false
  await nextTick()
  main.value?.focus()
}
</script>

<template>
  <div class="shell" @keydown.esc="menuOpen = false">
    <button class="skip" @click="skipToContent">{{ t('skipToContent') }}</button>
    <IconButton
      class="menu"
      :icon="Expand"
      :label="t('menu')"
      :aria-expanded="menuOpen"
      @click="menuOpen = !menuOpen"
    />
    <i v-if="activity?.waiting.length" class="dot" />
    <div v-if="menuOpen" class="veil" @click="menuOpen = false" />
    <SideBar class="side" :class="{ open: menuOpen }" />
    <main ref="main" tabindex="-1"><RouterView :key="route.path" /></main>
  </div>
</template>

<style scoped>
.shell {
  display: flex;
  position: fixed;
  inset: 0;
}
main {
  position: relative;
  flex: 1;
  min-width: 0;
  overflow-y: auto;
  outline: 0;
}
.skip {
  position: fixed;
  top: 8px;
  left: 8px;
  z-index: 30;
  padding: 6px 12px;
  border: 0;
  border-radius: var(--radius);
  background: var(--card);
}
.skip:not(:focus) {
  top: -100px;
}
.shell > .menu,
.shell > .dot,
.veil {
  display: none;
}
@media (max-width: 760px) {
  .shell > .menu {
    display: inline-flex;
    position: fixed;
    top: 10px;
    left: 10px;
    z-index: 5;
  }
  .shell > .dot {
    display: block;
    position: fixed;
    top: 13px;
    left: 33px;
    z-index: 5;
    pointer-events: none;
  }
  .veil {
    display: block;
    position: fixed;
    inset: 0;
    z-index: 20;
    background: var(--veil);
  }
  .shell > .side {
    position: fixed;
    inset: 0 auto 0 0;
    z-index: 21;
  }
  .shell > .side:not(.open) {
    display: none;
  }
}
</style>
