<script setup lang="ts">
import { Menu } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { ref, watch } from 'vue'
import { useRoute } from 'vue-router'
import AccountPanel from './auth/AccountPanel.vue'
import { may, me, signOut } from './auth/session'
import ThreadList from './chat/ThreadList.vue'
import { switchLanguage, t } from './i18n'
import { report } from './report'

const route = useRoute()
const menuOpen = ref(false)
watch(route, () => (menuOpen.value = false))
</script>

<template>
  <div v-if="me" class="shell">
    <ElButton class="menu" :icon="Menu" text :aria-label="t('menu')" @click="menuOpen = !menuOpen" />
    <aside :class="{ open: menuOpen }">
      <RouterLink to="/" class="brand"><img src="/icon.svg" alt="" width="24" height="24" /> Lobster</RouterLink>
      <ThreadList v-if="may('user')" />
      <footer>
        <RouterLink v-if="may('admin')" to="/admin/models">{{ t('models') }}</RouterLink>
        <AccountPanel />
        <div>
          <ElButton link @click="switchLanguage">{{ t('otherLanguage') }}</ElButton>
          <ElButton link @click="signOut().catch(report)">{{ t('signOut') }}</ElButton>
        </div>
      </footer>
    </aside>
    <RouterView :key="route.path" />
  </div>
</template>

<style scoped>
.shell {
  display: flex;
  height: 100vh;
  height: 100dvh;
}
aside {
  display: flex;
  flex: none;
  flex-direction: column;
  gap: 14px;
  width: 260px;
  padding: 16px 12px;
  border-right: 1px solid var(--line);
  background: var(--shelf);
}
.brand {
  display: flex;
  gap: 8px;
  align-items: center;
  padding: 0 8px;
  color: inherit;
  font-size: 18px;
  font-weight: 650;
  text-decoration: none;
}
footer {
  display: grid;
  gap: 2px;
  margin-top: auto;
  padding: 10px 8px 0;
  border-top: 1px solid var(--line);
}
.menu {
  display: none;
}
@media (max-width: 760px) {
  .menu {
    display: block;
    position: fixed;
    top: 10px;
    left: 4px;
    z-index: 3;
  }
  aside {
    display: none;
  }
  aside.open {
    display: flex;
    position: fixed;
    inset: 0 auto 0 0;
    z-index: 2;
    padding-top: 52px;
    box-shadow: 0 0 40px #0003;
  }
}
</style>
