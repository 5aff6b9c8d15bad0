<script setup lang="ts">
import { SwitchButton, User } from '@element-plus/icons-vue'
import { ElAlert } from 'element-plus'
import { computed, shallowRef, watchEffect } from 'vue'
import { useRoute } from 'vue-router'
import { type Area, type AreaContent, myAreas } from '../areas'
import { me, signOut } from '../auth/session'
import IconButton from '../components/IconButton.vue'
import { report } from '../report'
import { t } from '../wording'
import { dateTime } from '../wording/formats'
import AreaNavigation from './AreaNavigation.vue'

const route = useRoute()
const areas = computed(myAreas)

// The account's page belongs to no area, so the last one stays.
const area = shallowRef<Area & AreaContent>()
watchEffect(async () => {
  const [first] = areas.value
  if (route.meta.area) area.value = route.meta.area
  else if (first && !area.value) area.value = { ...first, ...(await first.load()) }
})
</script>

<template>
  <aside :aria-label="t('menu')">
    <RouterLink to="/" class="brand row"><img src="/icon.svg" alt="" width="24" height="24" /> Lobster</RouterLink>
    <nav v-if="areas.length > 1" class="areas" :aria-label="t('areas')">
      <RouterLink v-for="{ name, path } in areas" :key="name" :to="path" :class="{ current: name === area?.name }">
        {{ t(`area.${name}`) }}
      </RouterLink>
    </nav>
    <div class="middle">
      <AreaNavigation v-if="area" :area />
      <component :is="area.sidebar" v-if="area?.sidebar" />
    </div>
    <ElAlert
      v-if="me?.password_reset_at"
      type="warning"
      :title="dateTime(me.password_reset_at)"
      :description="t('passwordWasReset')"
      :closable="false"
    />
    <footer class="row">
      <RouterLink to="/account" class="entry grow" :title="t('account')">
        <User class="icon" aria-hidden="true" />
        <span class="clipped">{{ me?.display_name ?? me?.username }}</span>
      </RouterLink>
      <IconButton :icon="SwitchButton" :label="t('signOut')" @click="signOut().catch(report)" />
    </footer>
  </aside>
</template>

<style scoped>
aside {
  display: flex;
  flex: none;
  flex-direction: column;
  gap: 10px;
  width: 264px;
  padding: 12px 10px 8px;
  border-right: 1px solid var(--line);
  background: var(--shelf);
}
.brand {
  padding: 0 6px;
  color: inherit;
  font: 600 19px/28px var(--serif);
  text-decoration: none;
}
.areas {
  display: flex;
  padding: 3px;
  border-radius: 10px;
  background: var(--hover);
}
.areas a {
  flex: 1;
  padding: 2px 0;
  border-radius: 7px;
  color: var(--faint);
  font-size: 13px;
  text-align: center;
  text-decoration: none;
}
.areas .current {
  background: var(--paper);
  color: var(--ink);
  font-weight: 600;
}
.middle {
  position: relative;
  flex: 1;
  margin: 0 -10px;
  padding: 3px 10px;
  overflow-y: auto;
}
footer {
  padding-top: 8px;
  border-top: 1px solid var(--line);
}
</style>
